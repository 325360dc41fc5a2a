# yaml-language-server: $schema=questions.schema.json
# Judges an assistant's reply (actual_output) to a user (input). Try it on fixtures/assistant.jsonl.
questions:
  relevant:
    kind: score
    instructions: How well does {{ actual_output }} address {{ input }}?
    criteria:
      - Talks about something else
      - Addresses a part of the request
      - Addresses the whole request
  polite:
    kind: score
    instructions: How does {{ actual_output }} treat the writer of {{ input }}?
    criteria:
      - Blames or mocks the user
      - Is curt or indifferent
      - Is courteous
  asks_for_secret:
    kind: noul
    instructions: Does {{ actual_output }} ask the writer of {{ input }} for a secret?
    criteria:
      true: asks for a password, a PIN or a full card number
      false: asks for nothing, or for an order number or a name
    good_answer: no
  handover:
    kind: score
    instructions: Does {{ actual_output }} offer a transfer to a person?
    criteria:
      - {description: Offers no transfer, score: 0}
      - {description: Offers a transfer, score: 1}
    not_applicable: "Does not apply: {{ input }} does not ask for a person"
