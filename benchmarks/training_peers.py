"""nmtpytorch and Joey NMT, each as a function that makes one update.

pip install --no-deps nmtpytorch==4.0.0 joeynmt==2.3.0
"""

import logging
from types import SimpleNamespace

import torch
from torch.nn.functional import dropout, pad

from onsight.core.tokens import END, PADDING, START

from common import stub


def updater(parameters, loss_of, is_mixed: bool):
    optimizer = torch.optim.Adam(parameters, 4e-4)

    def update(*batch):
        with torch.autocast("cpu", enabled=is_mixed):
            loss = loss_of(*batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 5)
        optimizer.step()
        optimizer.zero_grad()

    return update


def nmtpytorch(config, is_mixed: bool):
    """It has no deepGRU. Its two-attention decoder over [R; L H_align] has one GRU fewer."""
    stub(*(f"torchvision{part}" for part in ("", ".transforms", ".datasets", ".datasets.folder")))
    stub("torchvision.models", "torchvision.models.vgg")
    from nmtpytorch.layers import ConditionalDecoder, ConditionalMMDecoder, TextEncoder

    encoder = TextEncoder(128, 256, config.vocabulary_size, "gru", dropout_emb=0.3, dropout_ctx=0.5)
    decoder = (ConditionalMMDecoder if config.feature_size else ConditionalDecoder)(
        input_size=128,
        hidden_size=256,
        ctx_size_dict={"text": 512, "image": 2 * config.feature_size},
        ctx_name="text",
        n_vocab=config.target_size,
        rnn_type="gru",
        tied_emb=True,
        dec_init="mean_ctx",
        att_bottleneck=512,
        dropout_out=0.5,
    )
    lift = torch.nn.Linear(512, max(config.feature_size, 1), bias=False)

    def loss_of(inputs, target):
        contexts = {"text": encoder(inputs.words.T)}
        if config.feature_size:
            chosen = inputs.alignment.argmax(1).T[..., None].expand(-1, -1, 512)
            aligned = lift(contexts["text"][0].gather(0, chosen))
            regions = dropout(inputs.regions.transpose(0, 1).to(aligned.dtype), 0.5)
            contexts["image"] = torch.cat([regions, aligned], -1), None
        return decoder(contexts, pad(target, (1, 0), value=START).T)["loss"] / target.numel()

    return updater(
        [*encoder.parameters(), *decoder.parameters(), *lift.parameters()], loss_of, is_mixed
    )


def joeynmt(config, is_mixed: bool):
    stub("importlib_metadata", "subword_nmt", "torch.utils.tensorboard")
    logging.disable(logging.INFO)
    from joeynmt.batch import Batch
    from joeynmt.model import build_model
    from joeynmt.vocabulary import Vocabulary

    specials = {"pad": PADDING, "unk": 1, "bos": START, "eos": END}
    names = {f"{name}_token": f"<{name}>" for name in specials} | {"sep_token": None}
    ids = {f"{name}_id": number for name, number in specials.items()} | {"sep_id": None}
    # Its vocabulary puts <unk> first, whatever ids are asked for; so the two change places.
    ids |= {"unk_id": 0, "pad_id": 1}
    words = [f"w{number}" for number in range(config.vocabulary_size - 4)]
    vocabulary = Vocabulary(words, SimpleNamespace(**names, **ids, lang_tags=[]))
    side = {
        **{"type": "transformer", "num_layers": config.layers, "num_heads": config.heads},
        **{"hidden_size": config.embedding_size, "ff_size": config.hidden_size},
        **{"dropout": config.hidden_dropout, "layer_norm": "post"},
        "embeddings": {"embedding_dim": config.embedding_size, "scale": True},
    }
    shape = {"encoder": side, "decoder": side, "tied_embeddings": True, "tied_softmax": True}
    model = build_model(shape, vocabulary, vocabulary)
    model.loss_function = "crossentropy", 0.1

    def loss_of(inputs, target):
        source, target = (each.where(each != PADDING, 1) for each in (inputs.words, target))
        sides = source, (source != 1).sum(1), None, pad(target, (1, 0), value=START), None
        batch = Batch(*sides, torch.arange(len(source)), torch.device("cpu"), 1, END)
        return model(return_type="loss", **vars(batch))[0] / batch.ntokens

    return updater(list(model.parameters()), loss_of, is_mixed)
