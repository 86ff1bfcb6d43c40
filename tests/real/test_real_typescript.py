"""A TypeScript target, loaded by the real tsx."""

import subprocess

import pytest
from support import needs, write
from support.opened import opened
from support.packages import CASE

pytestmark = pytest.mark.real


def test_typescript_loads_through_the_projects_tsx():
    write("package.json", '{"dependencies": {"tsx": "4.23.18"}}')
    subprocess.run([needs("npm"), "install", "--no-audit", "--ignore-scripts"], check=True)
    write("lib.ts", "export interface Split { total: number }\nexport enum Sign { Plus = 1 }")
    source = """
        import { Sign, Split } from "./lib";
        import * as same from "./lib.js";
        export const allocation = ({ total }: Split) => [total * Sign.Plus, same.Sign.Plus];
    """
    with opened(write("money.ts", source)) as target:
        assert target.call(CASE) == [[1, 1]]
