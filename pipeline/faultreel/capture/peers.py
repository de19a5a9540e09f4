"""The entity at the other end of each call, under the name that it has everywhere else."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from faultreel.capture.conventions import host_name, rpc_service, stem
from faultreel.capture.otlp.columns import Numbers
from faultreel.capture.outline import Coded, Outline


def resolve_peers(spans: Outline, listed: Collection[str]) -> Coded:
    """Each span's peer. The labels start with the services, so that the codes of both can be compared.

    A stated name stands if it is a known entity's. Otherwise the peer is whoever answered the call, or usually answers
    calls like it, which names the callee of a call that never arrived. Failing that it is the host, the system, or
    the service in the name of an RPC.
    """
    known = {*spans.service.labels, *listed}
    hosts = [_entity(peer, known) for peer in spans.stated_peer.labels]
    by_stem = {stem(name): name for name in [*hosts, *sorted(known)]}
    callees = [name and by_stem.get(stem(name), name.lower()) for name in map(rpc_service, spans.name.labels)]
    labels = list(dict.fromkeys([*spans.service.labels, "", *hosts, *spans.system.labels, *callees]))
    code = {label: place for place, label in enumerate(labels)}
    nobody = code[""]

    rows = np.flatnonzero(spans.calls_out | spans.kind_is("consumer"))
    host, system, callee = (
        np.array([code[name] for name in names], np.int32)[column.codes[rows]]
        for names, column in ((hosts, spans.stated_peer), (spans.system.labels, spans.system), (callees, spans.name))
    )
    peer = np.where(host == nobody, system, host)

    is_known = np.array([label in known for label in labels])[host]
    queued = spans.messaging[rows]
    for broker in np.unique(system[queued]):
        # A broker has many addresses and consumers rarely give one, yet both ends of a queue must name it alike.
        uses = queued & (system == broker)
        named = np.unique(host[uses & (host != nobody)])
        peer[uses & ~is_known] = named[0] if len(named) == 1 else broker

    open_question = ~is_known & (system == nobody) & spans.kind_is("client")[rows]
    peer[open_question] = _answerers(spans, rows[open_question], host[open_question], nobody)
    codes = np.full(len(spans.parent), nobody, np.int32)
    codes[rows] = np.where(peer == nobody, callee, peer)
    return Coded(codes, labels)


def _entity(stated: str, known: Collection[str]) -> str:
    """The known entity that a stated peer means, as cart.shop:8080 means cart, or else its host name."""
    host = host_name(stated)
    service, _, namespace = host.partition(".")
    candidates = (stated, host, host.lower(), service if "." not in namespace else host)
    return next((name for name in candidates if name in known), host)


def _answerers(spans: Outline, rows: Numbers, host: Numbers, nobody: int) -> Numbers:
    answerer = np.full(len(spans.parent), -1, np.int32)
    answerer[spans.parent[spans.crosses]] = spans.service.codes[spans.crosses]
    answered = answerer[rows]
    # Calls are alike if they name one host or, naming none, have one caller, address and operation.
    nameless = host == nobody
    alike = host.astype(np.int64)
    for column in (spans.service, spans.stated_peer, spans.name):
        alike = pd.factorize(alike * (len(column.labels) + 1) + np.where(nameless, column.codes[rows] + 1, 0))[0]
    votes = pd.DataFrame({"alike": alike, "answerer": answered})[answered >= 0].value_counts().reset_index()
    usual = votes[votes["count"] >= 0.9 * votes.groupby("alike")["count"].transform("sum")]
    usual_answerer = np.full(len(rows), -1, np.int32)
    usual_answerer[usual["alike"]] = usual["answerer"]
    return np.select([answered >= 0, usual_answerer[alike] >= 0], [answered, usual_answerer[alike]], host)
