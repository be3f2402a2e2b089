"""Ends a killed run's session on the cluster, which would otherwise go on working for minutes.

That is also how a queued run is cancelled. This process waits on a pipe, which the system closes however the run ends.
"""

import os
import sys

ADDRESS = "SIFTWELL_SPARK"

if __name__ == "__main__":
    sys.stdin.buffer.read()

    from pyspark.sql.connect.client import DefaultChannelBuilder, SparkConnectClient
    from pyspark.sql.connect.client.retries import DefaultPolicy

    channel = DefaultChannelBuilder(os.environ[ADDRESS])
    channel.set("session_id", sys.argv[1])
    client = SparkConnectClient(channel)
    client.set_retry_policies([DefaultPolicy(max_retries=3)])
    client.release_session()
