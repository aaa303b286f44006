"""What a set of tools says about a policy: drafting one, and checking one against them."""
