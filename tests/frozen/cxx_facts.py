"""The public declarations of the C++ headers, without their bodies."""

import re


def declarations(text):
    """Pairs of what stands before a body or a semicolon, and the body."""
    start = opened = depth = 0
    for mark in re.finditer(r"[(){};]", text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if mark[0] == "{" and depth == 1:
            opened = mark.start()
        elif depth == 0 and mark[0] in "};":
            end = opened if mark[0] == "}" else mark.start()
            if head := text[start:end].strip():
                yield head, text[end + 1 : mark.start()]
            start = mark.end()


def member_facts(kind, name, body):
    """A struct's fields are numbered, since programs list them in braces."""
    public = kind == "struct"
    for position, (head, _) in enumerate(declarations(body)):
        if access := re.match(r"(public|private): ", head):
            public, head = access[1] == "public", head[access.end() :]
        if public:
            yield f"{name} {position} {head}" if kind == "struct" else f"{name} {head}"


def scope_facts(text):
    for head, body in declarations(text):
        if head == "namespace tuff":
            yield from scope_facts(body)
        elif owner := re.fullmatch(r"(?:template <.*> )?(class|struct) (\w+)(?: : .*)?", head):
            yield head
            yield from member_facts(*owner.groups(), body)
        elif head != "namespace detail":
            yield head


def cxx_facts(folder):
    for header in folder.glob("*.hpp"):
        text = re.sub(r"/\*.*?\*/|//[^\n]*|^#[^\n]*", "", header.read_text(), flags=re.S | re.M)
        text = " ".join(re.sub(r'"[^"\n]*"', '""', text).split())
        # A constructor's initialisers are a part of its body.
        yield from (re.sub(r"(?<=\))( noexcept)? : .*", r"\1", fact) for fact in scope_facts(text))
