import type { Checkpoint } from './checkpoint.js';
import { Network } from './network/network.js';
import { piecesOf, Tokens } from './tokens.js';
import { addScaled, toUnit } from './vectors.js';

/** Gives each text a vector of length 1, so that texts with a like meaning point the same way. */
export class Encoder {
  private constructor(
    private readonly checkpoint: Checkpoint,
    private readonly tokens: Tokens,
    private readonly network: Network,
  ) {}

  static async load(checkpoint: Checkpoint, threads: number): Promise<Encoder> {
    return new Encoder(checkpoint, new Tokens(checkpoint), await Network.load(checkpoint, threads));
  }

  /** A text that is longer than the window gets the mean of its pieces. */
  async embed(texts: readonly string[]): Promise<Float32Array[]> {
    const { tokens, checkpoint } = this;
    const room = checkpoint.window - tokens.sequence([]).ids.length;
    const width = checkpoint.config.hidden_size;
    const pieces = texts.map((text) => piecesOf(tokens.of(text), room).map((piece) => tokens.sequence(piece)));
    const outputs = await this.network.run(pieces.flat());
    return pieces.map(({ length }) => {
      const sum = new Float32Array(width);
      for (const output of outputs.splice(0, length)) {
        const end = checkpoint.poolsFirstToken ? width : output.length;
        for (let from = 0; from < end; from += width) addScaled(sum, output, 1, from);
      }
      return toUnit(sum);
    });
  }
}
