"""Writes evaluatorq-request.json: the request that evaluatorq builds, offline, for the questions of samples.test.ts."""

import json
import os
from pathlib import Path

os.environ["ORQ_DISABLE_TRACING"] = "1"

from evaluatorq.common.judge import ClassifyQuestion
from evaluatorq.common.llm_call import classify_request_body

state = {"text": "The lamp flickers", "stars": 2}
written = {
    "plain": ("noul", "Is it a complaint?", None),
    "described": ("noul", "Is it urgent?", {"true": "a hazard", "false": "a nuisance"}),
    "listed": ("choice", "Which room?", {"hall": None, "other": None}),
    "mapped": ("choice", "Which part?", {"bulb": "gives the light", "other": None}),
    "scale": ("score", "How bad is it?", ["works", "flickers", "dead"]),
}
questions = {
    key: ClassifyQuestion(kind=kind, instructions=instructions, criteria=criteria, state=state)
    for key, (kind, instructions, criteria) in written.items()
}
body = classify_request_body("typesafe/jev-latest", state, questions)
Path(__file__).with_suffix(".json").write_text(json.dumps(body, indent=2) + "\n")
