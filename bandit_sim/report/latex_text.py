"""Users' words and formulas as LaTeX that compiles under pdfLaTeX.

Matplotlib, which checks a label's formula, knows hundreds of commands that LaTeX does not, and is
laxer about the rest. So a formula is passed on only if each of its commands is listed here. Any
other is written in plain letters, as it is on the page.
"""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

from bandit_sim.studies.naming import plain_formula

SIGNS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "…": r"\ldots{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}
# The other characters that LaTeX's own fonts have
SETTABLE = frozenset(
    {*map(chr, (*range(0xBF, 0x17F), *range(0x391, 0x3AA), *range(0x3B1, 0x3CA), 0x3D5, 0x3F5))}
    - {*"ÐÞðþĄąĐđĘęĮįŉŊŋŲų\u03a2"}
    | {*"¡£§©®°²³µ·¹€™†•←→↑↓∞≈≠≤≥√∑∆\u2013\u2014\u2018\u2019\u201c\u201d\u2212"}
)
_OF_LATEX = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi
    Pi Sigma Upsilon Phi Psi Omega ell infty partial nabla emptyset forall exists neg top bot prime
    pm mp times div cdot ast star circ bullet cap cup wedge vee oplus otimes setminus dagger
    le leq ge geq ne neq ll gg sim simeq approx equiv propto in notin subset subseteq mid perp prec
    succ preceq succeq to mapsto leftarrow rightarrow leftrightarrow Leftarrow Rightarrow uparrow
    downarrow ldots cdots dots sum prod int frac sqrt log ln exp min max arg sup inf lim det Pr sin
    cos tanh left right langle rangle lfloor rfloor lceil rceil vert Vert hat bar tilde vec dot ddot
    check widehat widetilde overline mathrm mathbf mathit mathsf mathtt mathcal rm bf it quad qquad
    , ; : ! { } | $ % # _
"""
_OF_AMS = """
    text operatorname boldsymbol dfrac binom overset underset mathbb mathfrak leqslant geqslant
    lesssim gtrsim varnothing varkappa triangleq
"""
COMMANDS, AMS_COMMANDS = {*_OF_LATEX.split(), " "}, {*_OF_AMS.split()}
PACKAGES = r"\usepackage{amsmath,amssymb}"

_TOKEN = re.compile(r"\\text\{(?P<words>[^{}\\]*)\}|\\(?P<command>[a-zA-Z]+|.)|(?P<letter>.)")
# LaTeX refuses a script that is bare or doubled, and a prime after a superscript.
_ODD_SCRIPT = re.compile(
    r"[_^]\s*([_^'}$]|\\(?!mathrm|mathbf|text)\w+\{|\\left)|\^(\{.*\}|\\\w+|.)'"
)


def escape(text: str) -> str:
    return "".join(map(escape_letter, unicodedata.normalize("NFC", text)))


def escape_letter(letter: str) -> str:
    if letter.isascii() or letter in SIGNS:
        return SIGNS.get(letter, letter)
    if letter in SETTABLE:
        return unicode_to_latex(letter, replacement_latex_protection="braces-all")
    # XeLaTeX and LuaLaTeX, which have \Umathchar, take any letter. pdfLaTeX shows its number.
    return rf"\ifdefined\Umathchar {letter}\else{{[}}U+{ord(letter):04X}{{]}}\fi{{}}"


def formula(text: str) -> str:
    """Write a `$...$` that Matplotlib can typeset."""
    tokens = [_token(found) for found in _TOKEN.finditer(text[1:-1])]
    if None in tokens or _ODD_SCRIPT.search(text):
        return escape(plain_formula(text))
    return f"${''.join(map(str, tokens))}$"


def _token(found: re.Match[str]) -> str | None:
    if found["words"] is not None:
        return rf"\text{{{escape(found['words'])}}}"
    if command := found["command"]:
        return found[0] if command in COMMANDS | AMS_COMMANDS and command != "text" else None
    if found[0].isascii() and found[0] not in "&%#":
        return found[0]
    return rf"{{\text{{{escape_letter(found[0])}}}}}"


def needs_packages(latex: str) -> bool:
    return bool(AMS_COMMANDS & {*re.findall(r"\\([a-zA-Z]+)", latex)})
