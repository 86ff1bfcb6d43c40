name: lastcent
description: Check code that handles money against exact oracles, and write the job summary.
branding:
  icon: dollar-sign
  color: green

inputs:
  target:
    description: >-
      A Python or JavaScript file, a module, an entry point, or one of the config's named targets.
      Give at most one of target, exec and url. With none, every target of the config is checked,
      or else every installed entry point.
    default: ""
  exec:
    description: A program that speaks the line protocol, such as `node adapter.mjs`.
    default: ""
  url:
    description: A service that answers POST URL/CONTRACT.
    default: ""
  contracts:
    description: >-
      The contracts to check, separated by commas, spaces or line breaks. Each must be offered.
    default: ""
  since:
    description: >-
      A git revision, such as a pull request's base commit. The target is then compared with itself
      at that revision, as by `lastcent compare --since`. It is fetched if the checkout lacks it.
    default: ""
  arguments:
    description: >-
      Further flags of the command. They are split into words by the quoting rules of a POSIX
      shell on every runner, and nothing is expanded or run. The action's own reports replace the
      config's `report`, so ask for others here, as in `--report junit.xml`.
    default: ""
  working-directory:
    description: The folder to run in. Relative paths in the other inputs start from it.
    default: .
  python:
    description: >-
      The name or path of the project's interpreter, 3.11 or later. A Python target runs under it,
      as with `--python`, unless `arguments` or the config names another. lastcent is installed
      apart, and changes none of its packages.
    default: python

outputs:
  status:
    description: >-
      The check's exit status: 0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted.
      Empty if lastcent could not be installed.
    value: ${{ steps.check.outputs.status }}
  report:
    description: The absolute path of the JSON report. Empty if the check wrote none.
    value: ${{ steps.check.outputs.report }}

# Inputs go through env, because an expression inside `run` would be pasted into the script.
# The names have a prefix, because the target inherits them.
runs:
  using: composite
  steps:
    - name: Install lastcent
      id: install
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LASTCENT_INPUT_PYTHON: ${{ inputs.python }}
      run: |
        python=${LASTCENT_INPUT_PYTHON:-python}
        if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo '::error::lastcent needs Python 3.11 or later.' \
            'Run actions/setup-python first, or name an interpreter with the python input.'
          exit 2
        fi
        # The kit gets an environment of its own, so that pip changes nothing in the project's.
        # That one sees the project's packages after its own, since a rule may import them.
        home=$(mktemp -d "$RUNNER_TEMP/lastcent-XXXXXX")
        "$python" -P - "$home" <<'PYTHON'
        import os
        import site
        import sys
        import sysconfig
        import venv
        from pathlib import Path

        home = sys.argv[1]
        venv.create(home, symlinks=os.name != "nt")
        own = sysconfig.get_path("purelib", "venv", {"base": home, "platbase": home})
        theirs = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
        lines = (f"import site; site.addsitedir({ascii(folder)})\n" for folder in theirs)
        Path(own, "project.pth").write_text("".join(lines))
        PYTHON
        python=$home/bin/python
        [[ -d $home/bin ]] || python=$home/Scripts/python
        echo "python=$python" >>"$GITHUB_OUTPUT"
        # An environment made by uv has no pip.
        if ! { "$python" -P -c 'import pip' 2>/dev/null || "$python" -P -m ensurepip; }; then
          echo '::error::This Python has no pip. Run actions/setup-python first, or install pip.'
          exit 2
        fi
        if ! "$python" -P -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        then
          echo '::error::lastcent could not be installed. The lines above say why.'
          exit 2
        fi

    - name: Run lastcent check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LASTCENT_INPUT_PYTHON: ${{ inputs.python }}
        LASTCENT_INPUT_SINCE: ${{ inputs.since }}
        LASTCENT_OWN_PYTHON: ${{ steps.install.outputs.python }}
        LASTCENT_INPUT_TARGET: ${{ inputs.target }}
        LASTCENT_INPUT_EXEC: ${{ inputs.exec }}
        LASTCENT_INPUT_URL: ${{ inputs.url }}
        LASTCENT_INPUT_CONTRACTS: ${{ inputs.contracts }}
        LASTCENT_INPUT_ARGUMENTS: ${{ inputs.arguments }}
      # In Python, because bash cannot split quoted words without evaluating them.
      # `exec` lets a cancelled job's signal reach the check, and -P keeps the project's modules
      # from hiding the kit's.
      run: |
        python=${LASTCENT_OWN_PYTHON:-${LASTCENT_INPUT_PYTHON:-python}}
        exec -- "$python" -P - <<'PYTHON'
        import os
        import shlex
        import shutil
        import subprocess
        import sys
        import tempfile
        from pathlib import Path

        from lastcent.conformance._cli import main


        def given(name):
            return os.environ.get(f"LASTCENT_INPUT_{name.upper()}", "").strip()


        def git(*words):
            return subprocess.run(["git", *words], capture_output=True, text=True).stdout.strip()


        def fetched(ref):
            """Return the revision. By default, a job's checkout holds only one commit."""
            if git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"):
                return ref
            depth = ["--depth=1"] * (git("rev-parse", "--is-shallow-repository") == "true")
            fetch = ["git", "fetch", "--quiet", *depth, "--end-of-options", "origin"]
            failed = subprocess.run([*fetch, ref.removeprefix("origin/")]).returncode
            return ref if failed else git("rev-parse", "FETCH_HEAD")


        def check(*reports):
            # Joined by "=", a value that starts with "-" cannot be taken for a flag.
            if given("since"):
                words = ["compare", f"--since={fetched(given('since'))}"]
                words += [f"--new-{name}={given(name)}" for name in ("exec", "url") if given(name)]
                last = ["--", given("target")] if given("target") else []
            else:
                named = filter(given, ("target", "exec", "url"))
                words, last = ["check", *(f"--{name}={given(name)}" for name in named)], []
            words += [f"--contract={name}" for name in given("contracts").replace(",", " ").split()]
            words += [f"--report={path}" for path in reports]
            try:
                words += shlex.split(given("arguments").replace("\\\n", ""))
            except ValueError as error:
                print(f"::error::Cannot split the arguments input: {error}. Check its quotes.")
                return 2
            sys.argv = ["lastcent", *words, *last]
            try:
                main()
            except SystemExit as end:
                return end.code


        def append(variable, text):
            with open(os.environ[variable], "a", encoding="utf-8", newline="\n") as file:
                file.write(text)


        def fitted(markdown):
            """GitHub drops a step's whole summary if it is larger than 1 MiB."""
            if len(markdown) <= 2**20:
                return markdown.decode()
            # The notice goes first, since the cut may fall inside a block of code.
            notice = "**This summary is cut short.** The step's log has the whole report.\n\n"
            return notice + markdown[: 2**20 - 200].decode(errors="ignore")


        # The default of --python. Unlike the flag, it yields to the config, and suits any target.
        python = shutil.which(given("python") or "python")
        os.environ["LASTCENT_PYTHON"] = os.path.abspath(python) if python else sys.executable
        # A new folder each time, since a job may use the action twice.
        folder = Path(tempfile.mkdtemp(prefix="lastcent-", dir=os.environ["RUNNER_TEMP"]))
        report, summary = folder / "report.json", folder / "report.md"
        status = check(report, summary)
        if summary.exists():
            append("GITHUB_STEP_SUMMARY", fitted(summary.read_bytes()))
        else:
            append("GITHUB_STEP_SUMMARY", "**lastcent could not run.** The step's log says why.\n")
            # --help ends with 0, but a run that checked nothing must not pass.
            status = status or 2
        append("GITHUB_OUTPUT", f"status={status}\nreport={report if report.exists() else ''}\n")
        sys.exit(status)
        PYTHON
