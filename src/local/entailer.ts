import type { Checkpoint } from './checkpoint.js';
import { OVERLAP } from './defaults.js';
import { Network } from './network/network.js';
import { piecesOf, Tokens } from './tokens.js';
import { logSumExp } from './vectors.js';

export interface Claims {
  readonly text: string;
  readonly statements: readonly string[];
}

/** Judges whether statements follow from a text. */
export class Entailer {
  readonly #statements = new Map<string, number[]>();

  private constructor(
    private readonly checkpoint: Checkpoint,
    private readonly tokens: Tokens,
    private readonly network: Network,
  ) {}

  static async load(checkpoint: Checkpoint, threads: number): Promise<Entailer> {
    return new Entailer(checkpoint, new Tokens(checkpoint), await Network.load(checkpoint, threads));
  }

  /** The log-odds that each statement follows. A long text is read in pieces, and the most favourable one counts. */
  async judge(claims: readonly Claims[]): Promise<number[][]> {
    const { tokens } = this;
    const pairs = claims.map(({ text, statements }) => {
      const ids = tokens.of(text);
      return statements.map((statement) =>
        piecesOf(ids, this.#roomBeside(statement), OVERLAP).map((piece) =>
          tokens.sequence(piece, this.#idsOf(statement)),
        ),
      );
    });
    const odds = (await this.network.run(pairs.flat(2))).map((logits) => this.#logOdds(logits));
    return pairs.map((statements) => statements.map(({ length }) => Math.max(...odds.splice(0, length))));
  }

  #logOdds(logits: Float32Array): number {
    const entailment = this.checkpoint.entailment as number;
    return (logits[entailment] as number) - logSumExp([...logits].filter((_, at) => at !== entailment));
  }

  #roomBeside(statement: string): number {
    return this.checkpoint.window - this.tokens.sequence([], this.#idsOf(statement)).ids.length;
  }

  #idsOf(statement: string): number[] {
    const ids = this.#statements.get(statement) ?? this.tokens.of(statement);
    this.#statements.set(statement, ids);
    return ids;
  }
}
