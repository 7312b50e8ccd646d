"""A small learned scorer that looks at each value afresh. It can only raise a doubt."""
