"""Puts a burst of uploads through the stack's handlers on a virtual clock. Exits 1 on any violation."""

import argparse
import json
import sys
from dataclasses import asdict

from evals.burst.trial import Burst, run
from infra.synth import template_for


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m evals.burst", description=__doc__)
    parser.add_argument("--uploads", type=int)
    parser.add_argument("--tickets-each", type=int, help="tickets in each file")
    parser.add_argument("--model-seconds", type=float, help="what one call takes")
    parser.add_argument("--lambdas", type=int, help="the account's concurrency; a new account may have 10")
    parser.add_argument("--map-runs", type=int, help="how many the account may have open")
    parser.add_argument("-c", dest="context", action="append", default=[], metavar="NAME=VALUE")
    parser.set_defaults(**asdict(Burst()))
    options = vars(parser.parse_args())
    context = dict(setting.partition("=")[::2] for setting in options.pop("context"))
    outcome = run(template_for(context), Burst(**options))
    print(json.dumps(asdict(outcome), indent=2))
    return int(bool(outcome.violations))


if __name__ == "__main__":
    sys.exit(main())
