"""CoreDNS's counters, as its /metrics page gives them."""

from faultreel.runtimes.kubernetes.resolver import answer_rows

PAGE = """\
# TYPE coredns_dns_responses_total counter
coredns_dns_requests_total{family="1",proto="udp",server="dns://:53",type="A",zone="."} 7
coredns_dns_responses_total{rcode="NOERROR",server="dns://:53",zone="."} 40
coredns_dns_responses_total{plugin="cache",rcode="NXDOMAIN",server="dns://:53",view="",zone="."} 1.2e+06
coredns_dns_responses_total{plugin="",rcode="SERVFAIL",server="dns://:53",view="",zone="."} 2
"""


def test_answers_are_counted_whatever_labels_the_version_adds() -> None:
    rows = answer_rows(PAGE, "coredns-1", 1)
    assert {row["name"]: row["value"] for row in rows} == {"dns.queries": 1_200_042, "dns.failed_queries": 1_200_002}
    assert all(row["monotonic"] for row in rows)
