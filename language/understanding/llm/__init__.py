"""A language model as the parser, at any address that speaks OpenAI's chat protocol."""
