# yaml-language-server: $schema=questions.schema.json
# Reads product reviews. Try it on fixtures/reviews.csv.
state_fields: [text]
questions:
  sentiment:
    kind: choice
    instructions: How does the reviewer feel about the product?
    criteria: [negative, neutral, positive]
  topic:
    kind: choice
    instructions: What is the review mainly about?
    criteria:
      quality: how well the product is made, or how long it lasts
      price: the price, or value for money
      usability: how easy the product is to set up or use
      service: shipping or customer service
      other: anything else
  defect:
    kind: noul
    instructions: The reviewer reports a defect.
    good_answer: no
