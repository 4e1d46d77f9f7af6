"""The language's definitions, written out slowly. Nothing here shares code with the engines."""

import math
from itertools import combinations, product
from typing import NamedTuple

from crmlang.model.motif import IUPAC, Pattern
from crmlang.syntax import nodes

TIE = 1e-7


class Hit(NamedTuple):
    start: int
    end: int
    strand: str
    motif: str
    score: float


class Match(NamedTuple):
    start: int
    end: int
    strand: str
    score: float
    hits: tuple  # of (site, start, end, strand, motif), sorted


def reverse_complement(dna):
    return dna[::-1].translate(str.maketrans("ACGTUacgtu", "TGCAAtgcaa"))


def naive_score(motif, background, word, before=None):
    """Against the base composition, or against the chain if the bases `before` are given."""
    shares = dict(zip("ACGT", background.composition, strict=True))
    profile, score = motif.profile, 0.0
    for at, base in enumerate(word):
        if isinstance(profile, Pattern):
            allowed = IUPAC[profile.letters[at]]
            score -= math.log2(sum(shares[b] for b in allowed)) if base in allowed else 0
            continue
        row = dict(zip("ACGT", profile.rows[at], strict=True))
        extra = profile.pseudocount if profile.kind == "counts" else 0
        chance = (row[base] + extra) / (sum(row.values()) + 4 * extra)
        expected = shares[base]
        if before is not None and background.order:
            context = (before + word[:at]).split("N")[-1][-background.order :]
            if context:
                after = dict(background.chain)[context]
                expected = after["ACGT".index(base)] / sum(after)
        score += math.log2(chance / expected) if chance else -math.inf
    return score


def naive_words(motif, background):
    """The score and chance of every word, best first."""
    shares = dict(zip("ACGT", background.composition, strict=True))
    words = map("".join, product("ACGT", repeat=motif.width))
    scored = ((naive_score(motif, background, w), math.prod(map(shares.get, w))) for w in words)
    return sorted(((score, chance) for score, chance in scored if score > -math.inf), reverse=True)


def naive_p(words, score):
    return sum(chance for other, chance in words if other >= min(score, words[0][0]) - TIE)


def naive_threshold(motif, background):
    cutoff = motif.cutoff or nodes.Cutoff("p", 1e-4)
    if cutoff.measure == "score":
        return cutoff.value
    words = naive_words(motif, background)
    if cutoff.measure == "relative":
        return words[-1][0] + cutoff.value * (words[0][0] - words[-1][0])
    threshold, total = words[0][0], 0.0
    for index, (score, chance) in enumerate(words):
        total += chance
        last_of_tie = index + 1 == len(words) or words[index + 1][0] < score - TIE
        if last_of_tie and total <= cutoff.value * (1 + 1e-9):
            threshold = score
    return threshold


def naive_hits(spec, dna):
    dna = "".join(base if base in "ACGT" else "N" for base in dna.upper().replace("U", "T"))
    hits = []
    for motif in spec.motifs:
        width, most = motif.width, motif.mismatches
        threshold = naive_threshold(motif, spec.background) if most is None else -math.inf
        for strand, text in (("+", dna), ("-", reverse_complement(dna))):
            for at in range(len(text) - width + 1):
                word = text[at : at + width]
                if "N" in word:
                    continue
                if most is not None:
                    pairs = zip(word, motif.profile.letters, strict=True)
                    if sum(base not in IUPAC[code] for base, code in pairs) > most:
                        continue
                score = naive_score(motif, spec.background, word, text[max(at - 5, 0) : at])
                if score >= threshold - TIE:
                    start = at if strand == "+" else len(dna) - at - width
                    hits.append(Hit(start, start + width, strand, motif.name, score))
    return sorted(hits)


def _overlap(a, b):
    return a.start < b.end and b.start < a.end


def _holds(rule, chosen, hits, tss):
    every = [hit for group in chosen.values() for hit in group]

    def extent(name):
        group = every if name == "module" else chosen.get(name)
        return (
            (tss, tss)
            if name == "tss"
            else (min(h.start for h in group), max(h.end for h in group))
        )

    start, end = extent("module")
    repressors = [hit for hit in hits if hit.motif in getattr(rule, "motifs", ())]
    if isinstance(rule, nodes.PairRule):
        x, y = extent(rule.first), extent(rule.second)
    match rule:
        case nodes.Within():
            return max(x[0], y[0]) - min(x[1], y[1]) <= rule.distance
        case nodes.Before():
            low, high = rule.gap or (0, math.inf)
            return low <= y[0] - x[1] <= high
        case nodes.Strands():
            pairs = product(chosen[rule.first], chosen[rule.second])
            return all((a.strand == b.strand) == rule.same for a, b in pairs)
        case nodes.MaxSpan():
            return end - start <= rule.length
        case nodes.MinScore():
            return sum(hit.score for hit in every) >= rule.bits - TIE
        case nodes.NotBeside():
            gaps = (start - h.end if rule.side == "upstream" else h.start - end for h in repressors)
            return not any(
                0 <= gap <= (math.inf if rule.distance is None else rule.distance) for gap in gaps
            )
        case nodes.NotBetween():
            return not any(
                min(x[1], y[1]) <= h.start and h.end <= max(x[0], y[0]) for h in repressors
            )
    return True


def _choices(site, hits):
    fitting = [h for h in hits if h.motif in site.motifs and site.strand in (None, h.strand)]
    groups = combinations(fitting, site.copies)
    return [g for g in groups if not any(_overlap(a, b) for a, b in combinations(g, 2))]


def placements(crm, hits):
    """About how many placings `naive_matches` would try."""
    counts = ((sum(h.motif in s.motifs for h in hits), s.copies) for s in crm.sites)
    return math.prod(math.comb(count, copies) or 1 for count, copies in counts)


def naive_matches(crm, hits, length, tss, ignoring=()):
    """Every match, by trying every placing."""
    rules = [rule for rule in crm.rules if not isinstance(rule, ignoring)]
    lenient = [{r.first, r.second} for r in crm.of_kind(nodes.Before) if r.gap and r.gap[0] < 0]

    def mirrored(hit):
        return Hit(
            length - hit.end, length - hit.start, "-" if hit.strand == "+" else "+", *hit[3:]
        )

    matches = []
    for strand in "+-" if crm.of_kind(nodes.EitherOrientation) else "+":
        view = (lambda hit: hit) if strand == "+" else mirrored
        seen = sorted(map(view, hits))
        for groups in product(*(_choices(site, seen) for site in crm.sites)):
            chosen = dict(zip((site.name for site in crm.sites), groups, strict=True))
            clash = any(
                _overlap(a, b)
                for x, y in combinations(chosen, 2)
                if {x, y} not in lenient
                for a, b in product(chosen[x], chosen[y])
            )
            point = tss if strand == "+" else length - tss
            if not clash and all(_holds(rule, chosen, seen, point) for rule in rules):
                parts = sorted((name, *view(hit)) for name in chosen for hit in chosen[name])
                start, end = min(part[1] for part in parts), max(part[2] for part in parts)
                score = sum(part[-1] for part in parts)
                matches.append(Match(start, end, strand, score, tuple(part[:-1] for part in parts)))
    return matches


def naive_minimal_spans(matches):
    """The best score of each span that holds no other."""
    spans = {(match.start, match.end) for match in matches}
    minimal = [s for s in spans if not any(o != s and s[0] <= o[0] and o[1] <= s[1] for o in spans)]
    return {span: max(m.score for m in matches if m[:2] == span) for span in sorted(minimal)}
