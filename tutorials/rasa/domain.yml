version: "3.1"

intents: [greet, goodbye, affirm, deny, inform, request, opening_hours]
entities: [food, area, pricerange, slot]

slots:
  gpdial_state:
    type: text
    influence_conversation: false
    mappings:
      - type: custom
  gpdial_act:
    type: text
    influence_conversation: false
    mappings:
      - type: custom

actions: [action_gpdial]

responses:
  utter_opening_hours:
    - text: Our help desk is open from nine to five.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
