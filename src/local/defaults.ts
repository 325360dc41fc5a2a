export const DEFAULT_ENTAILER = 'MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33';
export const DEFAULT_ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

/** The file that marks a folder as written by `train`. */
export const MANIFEST = 'classifyq-model.json';

/** Rows are read in pieces up to this many characters, about what a hosted model takes, and skipped beyond. */
export const LONGEST_STATE = 100_000;

/** Tokens that neighbouring pieces share, so that a sentence on the edge is whole in one of them. */
export const OVERLAP = 32;
