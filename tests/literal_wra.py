"""The equations of docs/training.md, one sentence and one step at a time, with nothing hoisted."""

import torch
from torch import cat, sigmoid, softmax, stack, tanh

from onsight.core.tokens import END, PADDING, START, UNKNOWN


def no_dropout(name, values, position=None):
    return values


class Literal:
    """Reads a network's weights, and shares nothing else with it."""

    def __init__(self, network, preset):
        self.w = dict(network.named_parameters())
        self.system, _, self.kind = preset.removeprefix("wra-").partition("-")
        self.maps = {}

    def wide(self, name):
        """A matrix over a whole annotation, which the network keeps as two halves."""
        if name not in self.maps:
            halves = (self.w.get(f"{name}.{half}.weight") for half in ("own", "aligned"))
            self.maps[name] = cat([half for half in halves if half is not None], 1)
        return self.maps[name]

    def affine(self, name, x):
        return x @ self.w[f"{name}.weight"].T + self.w[f"{name}.bias"]

    def ght(self, name, x):
        value, gate = self.affine(name, x).chunk(2, -1)
        return tanh(value) * sigmoid(gate)

    def gru(self, name, x, state, input_weight=None):
        weight = self.w[f"{name}.input.weight"] if input_weight is None else input_weight
        others = (self.w[f"{name}.{key}"] for key in ("state.weight", "input.bias", "state.bias"))
        return torch.gru_cell(x, state, weight, *others)

    def attend(self, name, s1, annotations):
        query, energy = self.w[f"{name}.query.weight"], self.w[f"{name}.energy.weight"][0]
        keys, result = self.wide(f"{name}.keys_and_values").split([len(query), s1.size(1)])
        energies = tanh((s1 @ query.T)[:, None] + annotations @ keys.T) @ energy
        return (softmax(energies, -1) @ annotations) @ result.T

    def encode(self, words, regions, alignment, dropout=no_dropout):
        x = dropout("embedding", self.w["source_embedding.weight"][words])
        sides = []
        for name, order in (("rightward", 1), ("leftward", -1)):
            states = [x.new_zeros(1, self.w["first_state_bias"].numel())]
            for word in list(x)[::order]:
                states.append(self.gru(f"encoder.{name}", word[None], states[-1]))
            sides.append(cat(states[1:][::order]))
        H = dropout("hidden", cat(sides, 1))
        R = dropout("region", regions) if self.system not in ("nmt", "mnmt") else regions
        text, image = H, R
        if self.kind:
            R_align, H_align = self.aligned(alignment, H[:-1], R)
            if self.system in "tc":
                text = cat([H, cat([R_align, torch.zeros_like(R[:1])])], 1)
            if self.system == "i":
                H_align = H_align @ self.w["region_attention.keys_and_values.lift.weight"].T
            if self.system in "ic":
                image = cat([R, H_align], 1)
        s0 = tanh(self.wide("first_state") @ text.mean(0) + self.w["first_state_bias"])
        return text, image, s0[None]

    def aligned(self, A, H, R):
        n, K = A.shape
        if self.kind == "soft":
            return A @ R / K, A.T @ H / n
        if self.kind == "entity":
            return A @ R, A.T @ H
        rows, columns = A.tolist(), A.T.tolist()
        return (
            stack([R[row.index(max(row))] for row in rows]),
            stack([H[column.index(max(column))] for column in columns]),
        )

    def step(self, text, image, state, previous, dropout=no_dropout, position=None):
        """`state` and `previous` have a row for each hypothesis."""
        E = self.w["target_embedding.weight"]
        y = E[previous]
        s1 = self.gru("gru1", y, state)
        s2 = self.gru("gru2", self.attend("word_attention", s1, text), s1)
        if self.system == "nmt":
            block = dropout("output", tanh(self.affine("text_block.0", s2)), position)
            return torch.log_softmax(block @ E.T + self.w["output_bias"], -1), s2
        if self.system == "mnmt":
            c = self.ght("pooled_context", image).expand(len(y), -1)
        else:
            c = self.attend("region_attention", s1, image)
        both = cat([self.w["gru3_context.weight"], self.w["gru3.input.weight"]], 1)
        s3 = self.gru("gru3", cat([c, y], 1), s2, both)
        blocks = cat([self.ght("text_block", s2), self.ght("visual_block", s3)], 1)
        textual, visual = dropout("output", blocks, position).chunk(2, 1)
        logits = textual @ E.T + visual @ self.w["visual_projection.weight"].T
        return torch.log_softmax(logits + self.w["output_bias"], -1), s3

    def loss(self, words, regions, alignment, target, smoothing=0.0, dropout=no_dropout):
        text, image, state = self.encode(words, regions, alignment, dropout)
        total = 0
        for position, (previous, wanted) in enumerate(zip([START, *target], target, strict=False)):
            (scores,), state = self.step(text, image, state, [previous], dropout, position)
            total = total - (1 - smoothing) * scores[wanted] - smoothing * scores.mean()
        return total

    @torch.no_grad()
    def beam_search(self, words, regions, alignment, width):
        """Return (ids, total), best first."""
        text, image, states = self.encode(words, regions, alignment)
        beam, limit = [([START], 0.0)], 3 * len(words) + 10
        while not all(ids[-1] == END for ids, _ in beam):
            scores, states = self.step(text, image, states, [ids[-1] for ids, _ in beam])
            options = []
            for parent, ((ids, total), row) in enumerate(zip(beam, scores, strict=True)):
                if ids[-1] == END:
                    options.append((total, parent, ids))
                    continue
                row[[PADDING, UNKNOWN, START] + [END] * (len(ids) == 1)] = -torch.inf
                chosen = [END] if len(ids) >= limit else row.topk(width).indices.tolist()
                options += [(total + float(row[each]), parent, [*ids, each]) for each in chosen]
            best = sorted(options, key=lambda option: -option[0])[:width]
            beam, states = [(ids, total) for total, _, ids in best], states[[p for _, p, _ in best]]
        return sorted(((ids[1:-1], t) for ids, t in beam), key=lambda h: -h[1] / (len(h[0]) + 1))
