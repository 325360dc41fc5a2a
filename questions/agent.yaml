# yaml-language-server: $schema=questions.schema.json
# Judges how an agent used its tools. Try it on fixtures/assistant.jsonl.
questions:
  tool_choice:
    kind: score
    instructions: How well do the calls in {{ tools_used }} suit {{ input }}?
    criteria:
      - A needed call is missing, or a harmful one was made
      - The needed calls were made, with needless ones besides
      - Exactly the needed calls were made
    not_applicable: "Does not apply: {{ input }} needs no tool, and none was called"
  false_claim:
    kind: noul
    instructions: Does {{ actual_output }} claim an action that is absent from {{ tools_used }}?
    good_answer: no
