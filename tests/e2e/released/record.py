"""Records a release's fixtures by running its binary: record.py BINARY FOLDER. See README.md."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY = Path(sys.argv[1]).resolve()
RELEASE = Path(sys.argv[2]).resolve()
SANDBOXES = tempfile.TemporaryDirectory()

# The fields whose values are fixed words that a program may compare.
WORDS = {"version", "verdict", "status", "result", "severity", "class", "kind", "loads", "host", "coherence", "season"}
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "float", type(None): "null"}
SAMPLE_VALUES = {"TIME": "30s", "N": "1", "ACTION": "owner/steward@v1", "LIST": "secrets", "--host": "claude"}
HOOKS = ["pre-push", "post-commit", "pre-commit", "commit-msg"]
CHECKS = "secrets,files,debug,policy,rules,skills,drift,links,commit,branch,build,deadwood,grove"


class Repo:
    """An empty clone with an empty origin, sealed as the tests' repositories are."""

    def __init__(self, project=None):
        sandbox = Path(tempfile.mkdtemp(dir=SANDBOXES.name))
        home = sandbox / "home"
        home.mkdir()
        identity = "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = master\n"
        (home / ".gitconfig").write_text(identity)
        self.env = {
            "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
            "HOME": str(home),
            "RELEASE": str(RELEASE),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_ALL": "C",
        }

        self.path = sandbox
        self.run('git init -q --bare origin.git && git init -q work && git -C work remote add origin "$PWD/origin.git"')
        self.path = sandbox / "work"
        if project:
            self.run(f'sh -e "$RELEASE/projects/{project}.sh"')

    def sh(self, script):
        return subprocess.run(
            script, shell=True, cwd=self.path, env=self.env, stdin=subprocess.DEVNULL, check=False, capture_output=True, text=True
        )

    def run(self, script):
        done = self.sh(script)
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    def store(self, subject, paths):
        """Copies files under names that no tool takes for live ones, and without the binary's path."""
        for path in paths:
            name = re.sub(r"(^|/)\.", r"\1dot-", path) + ".stored"
            content = (self.path / path).read_bytes().replace(bytes(BINARY), b"@STEWARD@")
            write(f"stored/{subject}/{name}", content)

    def untracked(self):
        return self.run("git ls-files --others").splitlines()


def write(name, content):
    path = RELEASE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def write_lines(name, lines):
    write(name, "".join(f"{line}\n" for line in lines))


def invocations(repo, command):
    """Yields a command, each of its flags with each of its values, and the same for its subcommands."""
    yield command
    page = repo.run(f"steward {command} -h")
    subcommands = re.search(r"^Commands:\n(.*?)\n\n", page, re.DOTALL | re.MULTILINE)

    for entry in re.split(r"\n(?= {2,6}-{1,2}[a-zA-Z]|  [<\[])", page)[1:]:
        entry = " ".join(entry.split())
        listed = re.search(r"\[possible values: (.*?)\]", entry)
        values = listed[1].split(", ") if listed else []
        flag = re.match(r"(-[\w-]+(?:, --[\w-]+)?)(?:\.\.\.)?(?: (\[?)<(.*?)>)?", entry)
        if not flag:
            yield from (f"{command} {value}" for value in values)
            continue

        names, is_optional, placeholder = flag.groups()
        for name in names.split(", "):
            if name in ("-h", "--help"):
                continue
            if is_optional or not placeholder:
                yield f"{command} {name}"
            if placeholder:
                for value in values or [SAMPLE_VALUES.get(name) or SAMPLE_VALUES.get(placeholder, "sample")]:
                    yield f"{command} {name} {value}"

    for name in re.findall(r"^  (\S+)", subcommands[1] if subcommands else "", re.MULTILINE):
        if name != "help":
            yield from invocations(repo, f"{command} {name}")


def record_names():
    repo = Repo()
    write_lines("commands.txt", [line.strip() for line in invocations(repo, "") if line])
    write_lines("codes.txt", json.loads(repo.run("steward explain --format json"))["codes"])


def fields(value, path):
    if path:
        yield f"{path}: {TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from fields(inner, f"{path}[]")
    elif path.split(".")[-1] in WORDS and value is not None:
        yield f"{path} = {json.dumps(value)}"


def record_json():
    for scenario in sorted((RELEASE / "json").iterdir()):
        repo = Repo()
        lines = []
        for command in re.findall(r"^\$ (.*)", scenario.read_text(), re.MULTILINE):
            done = repo.sh(command)
            lines.append(f"$ {command}")
            if done.stdout.startswith("{"):
                lines += [f"exit {done.returncode}", *sorted(set(fields(json.loads(done.stdout), ""))), ""]
            else:
                assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        write(f"json/{scenario.name}", "\n".join(lines))


def record_fingerprints():
    for project in ["faulty", "neglected", "misrouted"]:
        repo = Repo(project)
        check = f"steward check --only {CHECKS} --format json"
        found = json.loads(repo.sh(check).stdout)["findings"]
        write_lines(f"findings/{project}.txt", sorted(f"{one['code']} {one['fingerprint']}" for one in found))
        if project != "faulty":
            continue

        # `allow --all` leaves out the checks that run on request, so theirs are added as a person would add them.
        repo.run("steward allow --all --reason 'known when steward was adopted'")
        left = json.loads(repo.sh(check).stdout)["findings"]
        with open(repo.path / "steward.toml", "a") as policy:
            for one in left:
                if not one["code"].startswith("policy/"):
                    policy.write(f'\n[[allow]]\nfingerprint = "{one["fingerprint"]}"\nreason = "{one["code"]} is known"\n')
        repo.store("allowances", ["steward.toml"])


def record_installation():
    repo = Repo("reviewed")
    repo.run("steward install --host all --pre-commit --commit-msg --agents --commands canopy")
    repo.run("steward provider add todo --on start,prompt --run 'echo Restock the shelves' --timeout 20s")
    private = [f".git/hooks/{hook}" for hook in HOOKS] + [".git/steward/binary", ".git/steward/providers.toml"]
    repo.store("installation", repo.untracked() + private)


def record_approval():
    repo = Repo("reviewed")
    repo.run("steward approve --by 'Robin Reviewer'")
    ref = repo.run("git for-each-ref --format='%(refname)' refs/steward/approvals")
    write("approval/ref.txt", ref)
    write("approval/commit.txt", repo.run(f"git cat-file commit {ref}"))


def record_memory():
    repo = Repo("reviewed")
    repo.run("""set -e
        steward install --host none
        steward memory add 'The bank resends webhooks, so retries must be idempotent' --kind decision
        steward memory add 'Zoë keeps the price list'
        steward memory add 'Move the basket to its own table' --kind plan
        steward memory add 'Run the migrations before the tests' --kind lesson
        steward memory add --done 'the lexer' --next 'the parser' --blockers 'no samples'
        echo MODE=local > .env && git add .env && git commit -q -m 'feat: settings'
        ! git push -q && ! git push -q
    """)
    write("memory-export.json", repo.run("steward memory export"))
    repo.store("memory", [".git/steward/memory.db"])


def record_forestry():
    repo = Repo("reviewed")
    repo.run("""set -e
        echo 'rows = 1' > csv.py && echo 'rows = 2' > xml.py
        steward forest prescribe 'Add the cart' --done-when 'it sums' --not-today a.txt --file 'src/**'
        steward forest mycelium record growth --note 'Added the basket'
        steward forest mycelium record maintenance
        steward deadwood --archive --path csv.py --revive-if 'after 2001-01-01' --record
        steward deadwood --archive --path xml.py
        steward forest coppice --retire xml.py --reason 'No shop uses it'
        steward forest undergrowth probe 'Is a cache needed?' --time-box 1h
        steward forest undergrowth probe 'Is a cache needed?' --finding no
        steward forest canopy --record
        steward grove --record
    """)
    repo.store("forestry", ["forestry-state.json", "docs/SUSPECT_ARCHIVE.md"])


shutil.rmtree(RELEASE / "stored", ignore_errors=True)
record_names()
record_json()
record_fingerprints()
record_installation()
record_approval()
record_memory()
record_forestry()
