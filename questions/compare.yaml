# yaml-language-server: $schema=questions.schema.json
# Compares the replies of two versions of an assistant. Try it on fixtures/assistant.jsonl.
questions:
  better:
    kind: pairwise
    instructions: Which is the more helpful reply to {{ input }}?
    a: previous_output
    b: actual_output
    passing_labels: [b, tie]
