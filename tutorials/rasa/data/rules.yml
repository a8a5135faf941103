version: "3.1"

rules:
  - rule: Rasa answers its own questions
    steps:
      - intent: opening_hours
      - action: utter_opening_hours

  - rule: gpdial searches
    steps:
      - or:
          - intent: greet
          - intent: goodbye
          - intent: affirm
          - intent: deny
          - intent: inform
          - intent: request
      - action: action_gpdial
