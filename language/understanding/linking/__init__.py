"""Which words fill which slot: every candidate is found, and a learnt model scores each."""
