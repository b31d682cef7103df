"""Checks that Pulsar's Python client gets delayed messages through intake, on all four subscription types.

Usage: check_client.py SERVICE_URL TOPIC

The topic must be in delay.intake.topics, with a threshold under five seconds.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pulsar

COUNT = 200
DELAY_MS = 5_000
QUIET_MS = 3_000
TYPES = ["Exclusive", "Failover", "Shared", "KeyShared"]


def now_ms():
    return time.time_ns() // 1_000_000


def send_all(producer):
    """Returns each payload's id, written as DELAY_ID has it, and its due time."""
    sent = {}
    for number in range(COUNT):
        payload = f"order {number}".encode()
        due = now_ms() + DELAY_MS + 10 * number
        entry = producer.send(payload, partition_key=str(number), properties={"n": str(number)}, deliver_at=due)
        sent[payload] = (f"{entry.ledger_id()}:{entry.entry_id()}:{entry.partition()}", due)
    return sent


def receive_all(consumer):
    """Returns each message with its time of arrival, once the topic has fallen quiet."""
    received = []
    while True:
        try:
            message = consumer.receive(QUIET_MS if len(received) >= COUNT else 6 * DELAY_MS)
        except pulsar.Timeout:
            return received
        received.append((message, now_ms()))
        consumer.acknowledge(message)


def check(name, sent, received):
    if sorted(message.data() for message, _ in received) != sorted(sent):
        sys.exit(f"{name}: {len(received)} messages arrived, which are not the {COUNT} that were sent.")
    lateness = []
    for message, arrived in received:
        original, due = sent[message.data()]
        properties = message.properties()
        if properties.get("DELAY_ID") != original or properties.get("n") != message.partition_key():
            sys.exit(f"{name}: message {original} arrived with the properties {properties}.")
        if arrived < due:
            sys.exit(f"{name}: message {original} arrived {due - arrived} ms early.")
        lateness.append(arrived - due)
    lateness.sort()
    print(f"{name}: {COUNT} messages, once each, late by {lateness[COUNT // 2]} ms (median), {lateness[-1]} ms at most")


def main(service_url, topic):
    client = pulsar.Client(service_url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
    try:
        consumers = [client.subscribe(topic, f"python-{name}", getattr(pulsar.ConsumerType, name)) for name in TYPES]
        with ThreadPoolExecutor(len(consumers)) as threads:
            arrivals = threads.map(receive_all, consumers)
            sent = send_all(client.create_producer(topic))
            for name, received in zip(TYPES, arrivals):
                check(name, sent, received)
        for consumer in consumers:
            consumer.unsubscribe()
    finally:
        client.close()
    print(f"Passed with pulsar-client {pulsar.__version__}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
