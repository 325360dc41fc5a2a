"""evaluatorq's classify call with its default of 10 in flight: python evaluatorq-loop.py ROWS QUESTIONS OUTPUT"""

import asyncio
import json
import os
import resource
import sys

os.environ["ORQ_DISABLE_TRACING"] = "1"

from evaluatorq import ClassifyQuestion, ClassifyRequest, run_classify
from evaluatorq.contracts import LLMCallConfig
from openai import AsyncOpenAI

rows_path, questions_path, output_path = sys.argv[1:]
written = json.load(open(questions_path))["questions"]
questions = {key: ClassifyQuestion(kind=each.pop("type"), state="", **each) for key, each in written.items()}
client = AsyncOpenAI(base_url=os.environ["ORQ_BASE_URL"] + "/v3/router", api_key=os.environ["ORQ_API_KEY"])
model = "typesafe/jev-latest"
config = LLMCallConfig(model=model)


async def work(lines, output):
    for line in lines:
        row = json.loads(line)
        outcome = await run_classify(client=client, model=model, cfg=config, request=ClassifyRequest(state=row, questions=questions))
        output.write(json.dumps({"row": row, **outcome.response.model_dump()}) + "\n")


async def main():
    with open(rows_path) as lines, open(output_path, "w") as output:
        await asyncio.gather(*(work(lines, output) for _ in range(10)))


asyncio.run(main())
usage = resource.getrusage(resource.RUSAGE_SELF)
os.write(3, json.dumps({"cpuMs": (usage.ru_utime + usage.ru_stime) * 1000, "peakMb": usage.ru_maxrss / 1024}).encode())
