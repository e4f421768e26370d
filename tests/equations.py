"""The papers' equations, transcribed literally: one pair and one word at a time.

Each function takes a model for its weights, and the two texts' token ids. It returns the logits,
and the attention weights where the model has them.
"""

import torch
from torch import cat, sigmoid, softmax, stack, tanh
from torch.nn.functional import cosine_similarity


def run_direction(rnn, suffix, inputs):
    W, U, b, c = (
        getattr(rnn, f"{n}_l0{suffix}") for n in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    h = cell = torch.zeros(rnn.hidden_size, dtype=W.dtype)
    states = []
    for x in inputs:
        if isinstance(rnn, torch.nn.GRU):
            (x_r, x_z, x_n), (h_r, h_z, h_n) = (W @ x + b).chunk(3), (U @ h + c).chunk(3)
            r, z = sigmoid(x_r + h_r), sigmoid(x_z + h_z)
            h = (1 - z) * tanh(x_n + r * h_n) + z * h
        else:
            i, f, g, o = (W @ x + b + U @ h + c).chunk(4)
            cell = sigmoid(f) * cell + sigmoid(i) * tanh(g)
            h = sigmoid(o) * tanh(cell)
        states.append(h)
    return states


def bi_rnn(layer, inputs):
    """The forward and the backward states, both in the inputs' order."""
    inputs = list(inputs)
    backward = run_direction(layer.rnn, "_reverse", inputs[::-1])[::-1]
    return run_direction(layer.rnn, "", inputs), backward


def embed(model, ids):
    return [model.encoder.words.weight[i] for i in ids]


def encode(model, ids):
    return bi_rnn(model.encoder.recurrence, embed(model, ids))


def joined(states):
    return [cat(both) for both in zip(*states, strict=True)]


def last(states):
    return cat([states[0][-1], states[1][0]])


def bgmn(model, question, answer):
    P, Q = encode(model, question), encode(model, answer)  # (1), (2)
    v_p, v_q = last(P), last(Q)

    def remember(net, v_other, m, H):
        if net is None:
            return m, None
        W_n, hops = cat([net.key.weight, net.query.weight], dim=1), []
        for _ in range(model.config.hops):
            r = cat([v_other, m])
            if model.config.gating:
                r = sigmoid(net.gate(r)) * r  # (3)
            n = [tanh(W_n @ cat([h, r]) + net.query.bias) for h in H]  # (4)
            s = softmax(cat([net.score.weight @ n_t for n_t in n]), dim=0)
            e = sum(s_t * h for s_t, h in zip(s, H, strict=True))
            m = torch.relu(net.update(cat([e, r])))  # (5)
            hops.append(s)
        return m, stack(hops)

    m_p, s_p = remember(model.question_memory, v_q, v_p, joined(P))
    m_q, s_q = remember(model.answer_memory, v_p, v_q, joined(Q))
    return model.classifier(torch.relu(model.dense(cat([m_p, m_q])))), (s_p, s_q)


def perspectives(layer, direction, a, b):
    W = (layer.forward_weight, layer.backward_weight)[direction]
    return stack([cosine_similarity(W_k * a, W_k * b, dim=0) for W_k in W])  # (6)


def full_matching(layer, words, other):
    """[2 * perspectives, words]: the forward matrix (7) on top of the backward one."""
    ends = other[0][-1], other[1][0]
    return cat(
        [stack([perspectives(layer, d, h, ends[d]) for h in words[d]], dim=1) for d in (0, 1)]
    )


def attend(pool, M):
    if pool.score is None:
        a = torch.full([M.shape[1]], 1 / M.shape[1], dtype=M.dtype)
    else:
        a = softmax(
            tanh(pool.score.weight[0] @ M + pool.score.bias), dim=0
        )  # (9), (10); (13), (14)
    return a @ M.T, a  # (11); (15)


def clauses_of(ids, boundary, limit):
    clauses = [[]]
    for i in ids:
        if i != boundary:
            clauses[-1].append(i)
        elif clauses[-1] and len(clauses) < limit:
            clauses.append([])
    return [clause for clause in clauses if clause] or [ids[:1]]


def omm(model, question, answer):
    config = model.config
    Q = encode(model, clauses_of(question, config.boundary_token_id, 1)[0])  # (1), (3)
    V, word_weights = [], []
    limit = 1 if config.one_vs_one else config.max_clauses
    for clause in clauses_of(answer, config.boundary_token_id, limit):
        A = encode(model, clause)  # (2), (4)
        sides = [full_matching(model.matching, Q, A), full_matching(model.matching, A, Q)]
        matrices = [cat(sides, dim=1)] if config.word_pooling == "joint" else sides  # (8)
        v, a = zip(*(attend(model.word_pool, M) for M in matrices), strict=True)
        V.append(cat(v))
        word_weights.append(cat(a))
    if config.one_vs_one:
        return model.classifier(V[0]), (word_weights, None)
    H = bi_rnn(model.clause_encoder, V)  # (12)
    z, a = last(H), None
    if config.sentence_attention:
        z, a = attend(model.sentence_pool, stack(joined(H), dim=1))
    return model.classifier(z), (word_weights, a)  # (16)


def classify(model, features):
    return model.classifier(model.dense(features)), None


def siamese(model, question, answer):
    return classify(model, cat([last(encode(model, question)), last(encode(model, answer))]))


def unit(vector):
    return vector / vector.norm().clamp_min(1e-12) * len(vector) ** 0.5


def scnn(model, question, answer):
    texts = [stack(embed(model, ids)) for ids in (question, answer)]
    pooled = [f(words, dim=0) for words in texts for f in (torch.amin, torch.amax, torch.mean)]
    return classify(model, unit(tanh(cat(pooled))))


def weighted_states(net, H, summary):
    return H * softmax(stack([net.score(tanh(net.key(h) + net.query(summary))) for h in H]), dim=0)


def bilstm_attention(model, question, answer):
    Q, A = (stack(joined(encode(model, ids))) for ids in (question, answer))
    q = weighted_states(model.attention[0], Q, A.mean(0)).sum(0)
    return classify(model, cat([q, weighted_states(model.attention[1], A, Q.mean(0)).sum(0)]))


def attentive_lstm(model, question, answer):
    Q, A = (stack(joined(encode(model, ids))) for ids in (question, answer))
    q, a = unit(Q.amax(0)), unit(weighted_states(model.attention, A, Q.amax(0)).amax(0))
    return classify(model, cat([q, a, q * a]))


def mult(model, question, answer):
    def preprocess(ids):
        gate, value = model.preprocess(stack(embed(model, ids))).chunk(2, dim=1)
        return sigmoid(gate) * tanh(value)

    Q = preprocess(question)
    T = [a * (softmax(model.key(Q) @ a, dim=0) @ Q) for a in preprocess(answer)]
    padded = T + [torch.zeros_like(T[0])] * 4
    found = [
        stack([layer(cat(padded[t : t + window])) for t in range(len(T))]).relu().amax(0)
        for window, layer in enumerate(model.filters, start=1)
    ]
    return classify(model, cat(found))


def bimpm(model, question, answer):
    def strategy(name, d, h, others):
        def compare(other):
            return perspectives(model.matching[name], d, h, other)

        alphas = stack([cosine_similarity(h, other, dim=0) for other in others])
        match name:
            case "full":
                return compare(others[0 if d else -1])
            case "max_pooling":
                return stack([compare(other) for other in others]).amax(0)
            case "attentive":
                return compare(alphas @ stack(others))
        return compare(others[alphas.argmax()])

    def side(own, other):
        vectors = [
            cat([strategy(name, d, own[d][t], other[d]) for name in model.matching for d in (0, 1)])
            for t in range(len(own[0]))
        ]
        return last(bi_rnn(model.aggregation, vectors))

    Q, A = encode(model, question), encode(model, answer)
    return classify(model, cat([side(Q, A), side(A, Q)]))


BY_ARCH = {
    "bgmn": bgmn,
    "omm": omm,
    "bilstm": siamese,
    "siamese-lstm": siamese,
    "scnn": scnn,
    "bilstm-attention": bilstm_attention,
    "attentive-lstm": attentive_lstm,
    "mult": mult,
    "bimpm": bimpm,
    "bimpm-full": bimpm,
}
