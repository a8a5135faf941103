def generic_policy(*a): raise NotImplementedError
