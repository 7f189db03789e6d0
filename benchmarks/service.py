"""The server under load on loopback, beside the usual stack."""

import json
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import numpy as np

from benchmarks.report import row, table
from benchmarks.servers import OURS, USUAL, Client, Server, drawings, started

ROUNDS, SECONDS = 3, 1.5
CLIENTS = (1, 8, 64)
BATCH = 64


def requests_a_second(server: Server, path: str, bodies: list[bytes], clients: int) -> float:
    def keep_asking(first: int) -> int:
        client, done = Client(server.port), 0
        while perf_counter() < start + SECONDS:
            status, reply = client.send(path, bodies[(first + done) % len(bodies)])
            assert status == 200, reply
            done += 1
        return done

    start = perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(keep_asking, range(clients))) / (perf_counter() - start)


def compare(
    work: str, servers: list[Server], bodies: list[bytes], clients: int, images: int
) -> None:
    path = "/predict/batch" if images > 1 else "/predict"
    rounds = [
        [images * requests_a_second(server, path, bodies, clients) for server in servers]
        for _ in range(ROUNDS)
    ]
    mine, theirs = np.median(rounds, axis=0)
    row(f"images a second, {work}", f"{mine:.0f}", f"{theirs:.0f}", f"{mine / theirs:.2f}x")


def main() -> None:
    images = drawings(4 * BATCH)
    singles = [json.dumps({"image": image}).encode() for image in images]
    batches = [json.dumps({"images": images[at::4]}).encode() for at in range(4)]
    table("The service", "measure", "ours", "the usual stack", "ratio")
    with started(OURS) as ours, started(USUAL) as usual:
        for server in (ours, usual) * 2:  # Our workers start, and TorchScript optimises itself.
            requests_a_second(server, "/predict", singles, 8)
        for clients in CLIENTS:
            compare(f"waitress, {clients} at once", [ours, usual], singles, clients, 1)
        mine, theirs = ours.megabytes, usual.megabytes
        row("memory after those", f"{mine:.0f} MB", f"{theirs:.0f} MB", f"{theirs / mine:.2f}x")
        compare(f"waitress, in batches of {BATCH}", [ours, usual], batches, 1, BATCH)


if __name__ == "__main__":
    main()
