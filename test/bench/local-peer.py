"""Prints the rows a second of sentence-transformers on a JSONL file, at its best batch size, without loading time."""

import json
import os
import sys
import time

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
from sentence_transformers import SentenceTransformer

with open(sys.argv[2], encoding="utf-8") as lines:
    texts = [json.loads(line)["text"] for line in lines]
model = SentenceTransformer(sys.argv[1], device="cpu")
model.encode(texts[:64])


def rate(batch_size):
    start = time.perf_counter()
    model.encode(texts, batch_size=batch_size)
    return len(texts) / (time.perf_counter() - start)


print(max(rate(32), rate(128)))
