recipe: default.v1
assistant_id: gpdial-restaurants
language: en

pipeline:
  - name: WhitespaceTokenizer
  - name: CountVectorsFeaturizer
  - name: CountVectorsFeaturizer
    analyzer: char_wb
    min_ngram: 1
    max_ngram: 4
  - name: DIETClassifier
    epochs: 100
    constrain_similarities: true
    random_seed: 0
  - name: EntitySynonymMapper

policies:
  - name: RulePolicy
