# yaml-language-server: $schema=questions.schema.json
# Judges retrieval and the answer built on it. Try it on fixtures/assistant.jsonl.
questions:
  context_useful:
    kind: score
    instructions: How much of what {{ input }} asks can be answered from {{ retrieval_context }}?
    criteria:
      - The passages are about something else
      - The passages answer a part of it
      - The passages answer all of it
  faithful:
    kind: score
    instructions: How far does {{ retrieval_context }} support the claims of {{ actual_output }}?
    criteria:
      - {description: A claim contradicts the passages, score: 0}
      - {description: A claim is absent from the passages, score: 0.3}
      - {description: Every claim is in the passages, score: 1}
    not_applicable: "Does not apply: {{ actual_output }} makes no factual claim"
  correct:
    kind: noul
    instructions: Does {{ actual_output }} agree in substance with {{ expected_output }}?
    criteria:
      true: the same facts or advice, in any words
      false: a fact differs, or an essential one is left out
