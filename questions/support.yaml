# yaml-language-server: $schema=questions.schema.json
# Sorts customer messages. Try it on fixtures/tickets.csv.
state_fields: [subject, body]
questions:
  team:
    kind: choice
    instructions: What is the message about?
    criteria:
      billing: a charge, a payment or an invoice
      delivery: shipping or a parcel
      account: signing in, a password or account settings
      product: a broken or faulty product
      other: anything else
    gold: team
  wants_refund:
    kind: noul
    instructions: The customer asks for a refund.
    gold: wants_refund
  mood:
    kind: score
    instructions: How does the customer feel?
    criteria: [angry, neutral, pleased]
