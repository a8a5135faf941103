"""Features that mean the same in every domain: of the dialogue, and of each slot."""

from functools import lru_cache
from math import log

import numpy as np

from ..dialogue.belief import BY_ALTERNATIVES, BY_CONSTRAINTS, BY_NAME, FINISHED, Belief
from ..dialogue.informs import first_match
from ..ontology.domain import DONTCARE, NAME, NOTHING, Domain, members
import os
OFF=set(os.environ.get("OFF","").split(","))

KINDS = ("request", "confirm", "select", "confreq", "inform", "inform_byname", "inform_alternatives", "bye", "reqmore")
SLOT_KINDS = 4


def hats(x, lo, hi, n):
    t = min(max((x - lo) / (hi - lo), 0.0), 1.0) * (n - 1)
    i = min(int(t), n - 2)
    out = [0.0] * n
    out[i], out[i + 1] = 1 - (t - i), t - i
    return out


def onehot(i, n):
    out = [0.0] * n
    out[min(i, n - 1)] = 1.0
    return out


class StructuredFeatures:
    def __init__(self, domain: Domain, actions) -> None:
        self.domain = domain
        slots = domain.constraint_slots
        sizes = [len(domain.choices[s]) for s in slots]
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._codes = np.stack([domain.codes(s) + 1 for s in slots], 1) + self._starts
        self._total = sum(sizes)
        self._spread = lru_cache(2**13)(self._entropies)
        self._logn = [log(n) / 4 for n in sizes]
        self._base = self._spread((1 << len(domain.entities)) - 1)
        self._action = dict(zip(actions.names, actions.all))

    def _entropies(self, rows):
        if not rows:
            return [(0.0,0.0)] * len(self._starts)
        n = len(self._codes)
        bits = np.unpackbits(np.frombuffer(rows.to_bytes((n + 7) // 8, "little"), np.uint8), count=n, bitorder="little").view(bool)
        p = np.bincount(self._codes[bits].ravel(), minlength=self._total) / rows.bit_count()
        h = -np.add.reduceat(p * np.log(p + 1e-12), self._starts)
        return list(zip((h.clip(0) / 2).tolist(), p[self._starts].tolist()))

    def __call__(self, b: Belief):
        d = self.domain
        rows, size, discr = b.matches
        moves = b.moves
        last = moves[-1]
        la = self._action.get(last.action)
        repeats = sum(x.act.same_as(y.act) for x, y in zip(moves, moves[1:]))
        run = 0
        for m in reversed(moves):
            if m.action != last.action: break
            run += 1
        asked = {}; conf={}
        for m in moves:
            if m.act.type == "request": asked[m.act.items[0][0]] = asked.get(m.act.items[0][0], 0) + 1
            elif m.act.type in ("confirm","select"): conf[m.act.items[0]] = conf.get(m.act.items[0], 0) + 1
        venue = d.named[b.venue][0] if b.venue in d.named else None
        told = set()
        offers = 0
        for m in moves:
            n = m.act.named()
            if n and n == b.venue:
                told.update(s for s, _ in m.act.items); offers += 1
        fits = bool(venue and rows & d.rows_with(NAME, b.venue))
        spread = self._spread(rows)
        stated, heard_asked, votes = b.heard
        S = []
        pfit = 1.0; prod = 1.0; weakest = 1.0; concrete = 0; loose = 0.0; untold = 0; news = 0.0; soft = 0.0; rival = 0.0; wc = 1.0; pend = 0.0
        lastslot = la.slots[0] if la and la.slots else None
        for i, s in enumerate(d.constraint_slots):
            h = b.slots[s]
            dc = h.values.get(DONTCARE, 0.0)
            isc = h.top != DONTCARE and h.p_top > 0
            clash = 0.0
            if venue:
                clash = 1 - h.none - dc - h.values.get(venue[s], 0.0)
                pfit *= 1 - clash
            now = stated.get(s)
            nowp = max(now.values()) if now else 0.0
            soft += 1 - h.none - dc
            if h.accepted:
                prod *= h.p_top; weakest = min(weakest, h.p_top); rival = max(rival, h.p_second)
                if isc:
                    concrete += 1; wc = min(wc, h.p_top)
                    untold += s not in told
            else:
                loose = max(loose, h.p_top)
            if now and isc and s != lastslot: news = max(news, now.get(h.top, 0.0))
            ent, unk = spread[i]
            blocker = 0.0
            if h.accepted and isc and size == 0:
                blocker = float(d.search(tuple(x for x in b.accepted if x[0] != s), b.excluded).size > 0)
            unheard = h.none
            impossible = float(isc and not d.rows_with(s, h.top))
            same = s == lastslot
            S.append([
                *hats(h.p_top, 0, 1, 6), h.p_second, dc, h.accepted, h.accepted and isc, ent, ent > 1e-6, ent * unheard, unk,
                min(asked.get(s, 0), 3) / 2, s in asked, min(conf.get((s, h.top), 0),3) / 2,
                same, same and la.kind == "request", same and la.kind == "confirm" and last.act.items[0][1] == h.top, same and la.kind == "select",
                (same * min(run,4)) / 3, self._logn[i], self._logn[i] * unheard, self._base[i][0] * unheard, clash, blocker, impossible, nowp, s in told,
                b.requested.get(s, 0.0),
            ])
        name = b.slots[NAME]
        pv = name.values.get(b.venue, 0.0)
        req = [p for s, p in b.requested.items() if s != NAME]
        top = max(req, default=0.0)
        just = b.just_named not in (None, NOTHING)
        none = b.just_named == NOTHING
        exhausted = none and bool(last.act.excluded)
        left = rows
        for v in b.offered: left &= ~d.rows_with(NAME, v)
        acc = len(b.accepted)
        disc = b.discourse
        court = disc.get("thankyou", 0.0) + disc.get("ack", 0.0)
        kind = la.kind if la else None
        turn = len(moves)
        said = {s for s, _ in last.act.items}
        rep_inform = (just and fits and said == {NAME, *(s for s, _ in b.accepted)}) or (none and size == 0 and set(last.act.items[1:]) == {x for x in b.accepted if x[1] != DONTCARE})
        wanted = b.wanted
        rep_name = just and said == {NAME, *wanted}
        named_other = name.p_top >= name.none and name.top != b.venue
        G = {
            "const": [1.0],
            "method": b.method[1:5],
            "mode": [b.mode == m for m in (BY_NAME, FINISHED, BY_ALTERNATIVES)],
            "votes": votes[1:5],
            "disc": [court, disc.get("hello", 0.0), disc.get("bye", 0.0), b.courtesy],
            "req": [top, top > 0.5, min(len(wanted), 3) / 2, NAME in wanted, any(s in d.constraint_slots for s in wanted)],
            "offer": [just, none, exhausted, bool(venue), fits, bool(venue) and not fits, just and fits, pfit * bool(venue), bool(b.offered)],
            "told": [bool(venue) and untold > 0, min(offers, 4) / 3, fits and concrete >= 3, fits and court],
            "name": [pv, 1 - name.none - pv, named_other],
            "match": [size == 0, size == 1, 2 <= size <= 3, 4 <= size <= 8, size > 8, discr, log(1 + size) / 4, bool(rows) and not left],
            "acc": [*onehot(acc, 6), acc == len(S)],
            "conc": [*onehot(concrete, 5), min(soft,5) / 3],
            "weak": [*hats(weakest, 0.4, 1, 4), prod, wc, rival, loose],
            "news": [news, max((max(v.values()) for v in stated.values()), default=0.0)],
            "turn": [*hats(turn, 1, 25, 4), turn == 1, turn==2],
            "latch": [b.alternatives_wanted],
            "last": [kind == k for k in KINDS if k not in ("confreq", "bye")] + [min(run, 4) / 3],
            "repeats": [repeats >= 1, repeats >= 2, repeats >= 3],
            "would": [rep_inform, rep_name, rep_inform and repeats >= 1, rep_name and repeats >= 1],
        }
        g = [x for k, v in G.items() if k not in OFF for x in v]
        return np.array(g, np.float32), np.array(S, np.float32)
