from lastcent.oracles._machine import *  # noqa: F403
