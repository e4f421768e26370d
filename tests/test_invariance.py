"""A pair's probabilities depend on that pair alone, whatever the batch or the interface."""

import warnings

import numpy as np
import pytest
import torch
from helpers import PAIRS, assert_same, encode, forward_probabilities, pipeline_probabilities
from transformers import TextClassificationPipeline

from hf_qamatch import TruncationWarning
from hf_qamatch.architectures import ARCHITECTURES
from hf_qamatch.models.encoding import encode_pairs
from hf_qamatch.models.pipeline_qamatch import QAMatchPipeline

LONG = "the bank " * 400


def pipeline_of(kind, matcher):
    return kind(model=matcher.model, tokenizer=matcher.tokenizer, device="cpu")


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_alone_batched_shuffled_and_chunked(build, arch):
    matcher = build(arch)
    together = matcher.predict(PAIRS)
    assert_same(together.sum(axis=1), 1)
    assert_same(np.concatenate([matcher.predict([pair]) for pair in PAIRS]), together)
    order = np.random.default_rng(0).permutation(len(PAIRS))
    assert_same(matcher.predict([PAIRS[i] for i in order]), together[order])
    matcher.model.chunk_tokens = 12
    assert_same(matcher.predict(PAIRS), together)


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_on_either_side(matcher, side):
    assert_same(forward_probabilities(matcher, PAIRS, padding_side=side), matcher.predict(PAIRS))


@pytest.mark.parametrize("left_out", ["attention_mask", "token_type_ids"])
def test_forward_infers_what_it_is_not_given(matcher, left_out):
    encoded = encode(matcher.tokenizer, PAIRS, padding_side="left")
    del encoded[left_out]
    (logits,) = matcher.model(**encoded, return_dict=False)
    assert_same(logits.softmax(1).detach(), matcher.predict(PAIRS))


@pytest.mark.filterwarnings("ignore::hf_qamatch.TruncationWarning")
@pytest.mark.parametrize("kind", [QAMatchPipeline, TextClassificationPipeline])
@pytest.mark.parametrize("options", [{}, {"batch_size": 3}, {"truncation": True}], ids=str)
def test_pipelines(matcher, kind, options):
    pairs = [*PAIRS, (LONG, "lol"), ("lol", LONG), (LONG, "car " + LONG)]
    classify = pipeline_of(kind, matcher)
    assert_same(pipeline_probabilities(classify, pairs, **options), matcher.predict(pairs))


def test_our_pipeline_answers_in_the_stock_shapes(matcher):
    ours, stock = (pipeline_of(k, matcher) for k in (QAMatchPipeline, TextClassificationPipeline))
    one = {"text": PAIRS[0][0], "text_pair": PAIRS[0][1]}
    for options in ({}, {"function_to_apply": "none"}, {"truncation": True, "max_length": 8}):
        expected = stock(one, **options)
        expected["score"] = pytest.approx(expected["score"], abs=1e-5)
        assert ours(one, **options) == expected
        assert ours([one], **options) == list(ours((x for x in [one]), **options)) == [expected]
    for top_k in (None, 1, 2):
        found, expected = (kind([one], top_k=top_k)[0] for kind in (ours, stock))
        assert found == [
            each | {"score": pytest.approx(each["score"], abs=1e-5)} for each in expected
        ]
    assert ours([]) == []
    with pytest.raises(TypeError, match="text_pair"):
        ours("a question with no answer")
    with pytest.raises(TypeError, match="must be text"):
        ours({"text": "a", "text_pair": None})


def test_either_text_matters(matcher):
    base, *others = matcher.predict([("visa", "try"), ("bank", "try"), ("visa", "lol")])
    assert all(np.abs(other - base).max() > 1e-5 for other in others)


@pytest.mark.parametrize("odd", ["", " \n\t", "😀😀", "ᚠᚢᚦ ᚨᚱ", "<br>", "¶", "...", "\0"])
def test_odd_text_gives_finite_scores(matcher, odd):
    pairs = [(odd, "lol"), ("lol", odd), (odd, odd)]
    probabilities = matcher.predict(pairs)
    assert np.isfinite(probabilities).all()
    assert_same(forward_probabilities(matcher, pairs), probabilities)


def test_special_tokens_are_text(matcher):
    typed, spaced = (
        [("car [SEP] visa", "[CLS] try [PAD]")],
        [("car [ sep ] visa", "[ cls ] try [ pad ]")],
    )
    assert_same(matcher.predict(typed), matcher.predict(spaced))
    assert_same(forward_probabilities(matcher, typed), matcher.predict(spaced))


def test_each_side_is_cut_on_its_own(matcher):
    kept = "the bank " * 128
    with pytest.warns(TruncationWarning, match="2 texts were cut to the first 256") as caught:
        cut = matcher.predict([(LONG, "try"), (LONG, "lol"), ("try", LONG + "car")])
    assert [warning.message.count for warning in caught] == [2]
    with warnings.catch_warnings(action="error"):
        assert_same(cut, matcher.predict([(kept, "try"), (kept, "lol"), ("try", kept)]))
    assert np.abs(cut[0] - cut[1]).max() > 1e-5


def test_an_earlier_tokenizer_call_leaves_no_trace(matcher):
    before = matcher.predict(PAIRS)
    encode(matcher.tokenizer, PAIRS, truncation=True, max_length=6)
    assert_same(matcher.predict(PAIRS), before)


def test_predict_switches_dropout_off_and_on_again(matcher):
    expected = matcher.predict(PAIRS)
    matcher.model.train()
    assert_same(matcher.predict(PAIRS), expected)
    assert matcher.model.training


def test_each_distinct_text_is_encoded_once(build):
    matcher, seen = build("bgmn"), []
    matcher.model.encoder.register_forward_pre_hook(lambda _, args: seen.append(args[1].tolist()))
    pairs = [("visa car", "try"), ("visa car", "lol lol lol"), ("try", "visa car")]
    matcher.predict(pairs)
    forward_probabilities(matcher, pairs)
    assert seen == [[2, 1, 3], [2, 1, 3]]


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_no_tensor_is_left_on_the_cpu(build, arch):
    """The meta device computes nothing, but takes an accelerator's path through the code."""
    matcher = build(arch)
    batch = encode_pairs(PAIRS, matcher.tokenizer, matcher.model.config)
    logits = matcher.model.to("meta").match(batch, output_attentions=True).logits
    assert (logits.device.type, logits.shape) == ("meta", (len(PAIRS), 3))


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="there is no accelerator")
def test_an_accelerator_agrees_with_the_cpu(matcher):
    thread = {"threads": [1, 2] * 4} if matcher.model.context else {}
    results = []
    for device in ("cpu", torch.accelerator.current_accelerator()):
        model = matcher.model.to(device).train()  # cuDNN has no backward pass otherwise.
        for layer in model.modules():
            layer.training = not isinstance(layer, torch.nn.Dropout)
        encoded = encode(matcher.tokenizer, PAIRS).to(device)
        loss = model(**encoded, labels=torch.arange(8, device=device) % 3).loss
        (gradient,) = torch.autograd.grad(loss, model.encoder.recurrence.rnn.weight_hh_l0)
        results.append([torch.from_numpy(matcher.predict(PAIRS, **thread)), gradient.cpu()])
    torch.testing.assert_close(*results, atol=1e-3, rtol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_stays_close(matcher, dtype):
    expected = matcher.predict(PAIRS)
    with torch.autocast("cpu", dtype):
        output = matcher.model(**encode(matcher.tokenizer, PAIRS), labels=torch.zeros(8).long())
    output.loss.backward()
    np.testing.assert_allclose(output.logits.float().softmax(1).detach(), expected, atol=0.03)
    matcher.model.to(dtype)
    np.testing.assert_allclose(matcher.predict(PAIRS), expected, atol=0.03)
