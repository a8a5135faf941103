version: "3.1"

nlu:
  - intent: greet
    examples: |
      - hello
      - hi
      - good evening
      - ahoy
  - intent: goodbye
    examples: |
      - bye
      - goodbye
      - see you
      - toodle pip
  - intent: affirm
    examples: |
      - yes
      - yes please
      - that is right
      - righto
  - intent: deny
    examples: |
      - no
      - no thanks
      - that is wrong
      - not at all
  - intent: inform
    examples: |
      - I want [italian](food) food
      - somewhere [cheap](pricerange) in the [north](area)
      - [thai](food) or [indian](food)
      - anything but [chinese](food)
      - an [expensive](pricerange) place in the [centre](area)
      - a [greek](food) restaurant in the [south](area)
      - somewhere [in the old quarter]{"entity": "area", "value": "centre"}
      - [in the old quarter]{"entity": "area", "value": "centre"} please
      - I don't mind
      - show me more
      - the second one
      - book it for two people on friday at seven
      - four people
      - saturday at eight
  - intent: request
    examples: |
      - what is the [phone](slot) number?
      - give me its [phone](slot) number
      - what is the [postcode](slot)?
      - where is it?
  - intent: opening_hours
    examples: |
      - when is your help desk open?
      - what are the help desk's hours?
      - is the help desk open today?
      - help desk opening times
