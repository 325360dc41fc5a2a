# yaml-language-server: $schema=questions.schema.json
# Screens what people post. A question passes when the post is clean. Try it on fixtures/posts.jsonl.
state_fields: [text]
questions:
  spam:
    kind: noul
    instructions: Is the text spam?
    criteria:
      true: unsolicited advertising, a scam, or a lure to another site
      false: a real contribution, even a critical or off-topic one
    good_answer: no
  insult:
    kind: noul
    instructions: Does the text insult a person?
    criteria:
      true: name-calling or contempt aimed at someone
      false: disagreement, or criticism of a thing
    good_answer: no
  personal_data:
    kind: noul
    instructions: Does the text reveal a private person's contact details?
    criteria:
      true: a home address, a phone number or an email address
      false: names alone, or the details of a business
    good_answer: no
