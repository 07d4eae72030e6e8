"""Three replicas share conversations while one is killed, one is paused, and PostgreSQL crashes in mid-refund.

    python -m benchmarks.replicas [--refunds 60]

It starts a PostgreSQL of its own, with fsync on. Each request goes to the next replica in turn. The provider remembers
no idempotency key, and every order has room for a second refund. Leases run out by themselves, and the pause outlasts
them, so the paused replica wakes up to find that its jobs were taken over.
"""

import argparse
import asyncio
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psycopg

from benchmarks.claimant import AT_ONCE, PRICE, Claimant
from benchmarks.crashes import POLL_S
from benchmarks.postgres import Postgres, throwaway_postgres
from makegood.bench.client import Client
from makegood.bench.server import PATIENCE_S, Server
from makegood.bench.settings import write_settings
from makegood.sandbox.server import Sandbox
from makegood.sandbox.shop import Shop
from makegood.work.jobs import LEASE

PAUSE_S = LEASE.total_seconds() + 5
# How long a client waits for one replica before it tries the next.
TIMEOUT_S = 3
_UNDER_WAY = "SELECT count(*) FROM jobs WHERE kind = 'advance' AND lease IS NOT NULL"


async def upset(replicas: list[Server], postgres: Postgres, url: str, shop: Shop, refunds: int) -> None:
    """Each blow falls just after the provider has paid, when the ledger is most likely not to know it yet."""
    killed, paused, survivor = replicas
    paid = shop.processor.refunds

    async def after(share: float, blow: str) -> None:
        at_least = min(max(int(refunds * share), len(paid) + 1), refunds)
        with psycopg.connect(url) as connection:
            await survivor.wait_until(lambda: len(paid) >= at_least, POLL_S)
            print(f"{blow} with {len(paid)} refunds paid and {connection.execute(_UNDER_WAY).fetchone()[0]} under way.")

    await after(0.1, "Killing a replica")
    killed.kill()
    await after(0.25, "Pausing another")
    paused.process.send_signal(signal.SIGSTOP)
    resume_at = time.monotonic() + PAUSE_S
    await after(0.45, "Crashing PostgreSQL")
    await asyncio.to_thread(postgres.stop)
    await asyncio.to_thread(postgres.start)
    await asyncio.sleep(resume_at - time.monotonic())
    paused.process.send_signal(signal.SIGCONT)
    await asyncio.sleep(TIMEOUT_S)  # for whatever it goes on to do with what it remembers


async def ending(customer: Claimant) -> tuple[tuple[int, ...], int, int, bool]:
    told, is_whole = await customer.times_told(), await customer.has_its_transcript()
    return tuple(customer.paid), customer.recorded, told, is_whole


async def drive(replicas: list[Server], postgres: Postgres, url: str, shop: Shop, refunds: int) -> Counter:
    for replica in replicas:
        await replica.ready()
    clients, slots = [Client(replica.port, TIMEOUT_S) for replica in replicas], asyncio.Semaphore(AT_ONCE)
    customers = [Claimant(shop, clients[first % 3 :] + clients[: first % 3]) for first in range(refunds)]
    async with asyncio.timeout(PATIENCE_S):
        await asyncio.gather(upset(replicas, postgres, url, shop, refunds), *(each.claim(slots) for each in customers))
        await replicas[-1].wait_until(lambda: all(customer.recorded for customer in customers))
        print(f"{sum(len(each.sent) for each in customers)} messages were acknowledged.")
        print(f"{sum(each.setbacks for each in customers)} requests had to be sent again.")
        return Counter(await asyncio.gather(*map(ending, customers)))


def run(folder: Path, refunds: int) -> Counter:
    with Sandbox() as sandbox, throwaway_postgres() as (postgres, url), ExitStack() as stack:
        sandbox.stripe.key_lifetime_s = 0
        settings = (write_settings(folder / name, sandbox, url, help_pages=None) for name in "abc")
        replicas = [stack.enter_context(Server.makegood(each)) for each in settings]
        return asyncio.run(drive(replicas, postgres, url, sandbox.shop, refunds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--refunds", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ends = run(Path(folder), options.refunds)
    for (paid, recorded, told, is_whole), orders in ends.most_common():
        transcript = "whole" if is_whole else "NOT WHOLE"
        print(f"{orders} orders: paid {list(paid)}, recorded {recorded}, told {told}, transcript {transcript}")
    sys.exit(0 if set(ends) == {((PRICE,), 1, 1, True)} else 1)


if __name__ == "__main__":
    main()
