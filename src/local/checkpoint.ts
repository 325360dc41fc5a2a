import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../errors.js';

/** The part of a model's config.json that is used here. */
export interface Config {
  readonly model_type: string;
  readonly hidden_size: number;
  readonly hidden_act: string;
  readonly layer_norm_eps: number;
  readonly num_attention_heads: number;
  readonly num_hidden_layers: number;
  readonly max_position_embeddings?: number;
  readonly position_buckets?: number;
  readonly conv_kernel_size?: number;
  readonly architectures?: readonly string[];
  readonly id2label?: Record<string, string>;
}

/** A pretrained model on disk. Plain data. */
export interface Checkpoint {
  readonly folder: string;
  /** The path of a safetensors or an ONNX file. */
  readonly weights: string;
  readonly config: Config;
  /** The most tokens that it reads at once. */
  readonly window: number;
  /** Which output means "follows". Undefined for a sentence encoder. */
  readonly entailment: number | undefined;
  /** Whether a text's vector is its first token's, and not the mean of all. */
  readonly poolsFirstToken: boolean;
}

export const CONFIG = 'config.json';
export const TOKENIZER = 'tokenizer.json';
export const TOKENIZER_CONFIG = 'tokenizer_config.json';
const POOLING = '1_Pooling/config.json';
const SENTENCE_CONFIG = 'sentence_bert_config.json';
const SAFETENSORS = 'model.safetensors';
const ONNX = ['onnx/model.onnx', 'model.onnx'];
const LONGEST_WINDOW = 512;

/** Which of a model's files are used, its weights first. Throws when it cannot be run. */
export function filesToUse(name: string, config: Config, has: (file: string) => boolean): [string, ...string[]] {
  const isClassifier = config.architectures?.some((each) => each.endsWith('ForSequenceClassification'));
  if (isClassifier && entailmentOutput(config) === undefined) {
    throw new UsageError(
      `${name} has fixed labels of its own. Choose an entailment (NLI) model or a sentence encoder.`,
    );
  }
  const weights = [...(isBuiltIn(config) ? [SAFETENSORS] : []), ...ONNX].find(has);
  if (!weights) {
    throw new UsageError(
      `${name} has no weights that can be run. It needs ${ONNX.join(' or ')}; ${SAFETENSORS} will do for a BERT or MPNet encoder and a DeBERTa-v3 entailment model.`,
    );
  }
  if (!has(TOKENIZER)) throw new UsageError(`${name} has no ${TOKENIZER}. Save its fast tokenizer beside the weights.`);
  return [weights, ...[CONFIG, TOKENIZER, TOKENIZER_CONFIG, POOLING, SENTENCE_CONFIG].filter(has)];
}

export function readCheckpoint(folder: string): Checkpoint & { readonly files: readonly string[] } {
  const config = readJson<Config>(folder, CONFIG);
  if (!config)
    throw new UsageError(`${folder} is not a model: it has no ${CONFIG}, and was not written by classifyq train.`);
  const files = filesToUse(folder, config, (file) => existsSync(join(folder, file)));
  const trainedWindow = readJson<{ max_seq_length?: number }>(folder, SENTENCE_CONFIG)?.max_seq_length;
  return {
    folder,
    files,
    weights: join(folder, files[0]),
    config,
    window: Math.min(LONGEST_WINDOW, trainedWindow ?? config.max_position_embeddings ?? LONGEST_WINDOW),
    entailment: entailmentOutput(config),
    poolsFirstToken: readJson<{ pooling_mode_cls_token?: boolean }>(folder, POOLING)?.pooling_mode_cls_token === true,
  };
}

/** A JSON file of a model's folder, or undefined when there is none. */
export function readJson<T>(folder: string, file: string): T | undefined {
  const path = join(folder, file);
  try {
    return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as T) : undefined;
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function entailmentOutput(config: Config): number | undefined {
  const found = Object.entries(config.id2label ?? {}).find(([, label]) => /^entail/i.test(label));
  return found && Number(found[0]);
}

/** Whether the network is one of those that `network/` can build from bare weights. */
function isBuiltIn(config: Config): boolean {
  if (config.hidden_act !== 'gelu') return false;
  if (entailmentOutput(config) === undefined) return config.model_type === 'bert' || config.model_type === 'mpnet';
  return config.model_type === 'deberta-v2' && config.position_buckets === 256 && !config.conv_kernel_size;
}
