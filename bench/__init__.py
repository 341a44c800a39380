"""Measures ferry beside its peers. Run it with `./dev bench [NAME...]`."""
