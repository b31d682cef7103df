name: delaywheel
description: Hands long-delayed messages to Delaywheel's intake and hides them from other subscriptions
entryFilterClass: io.delaywheel.broker.DelayFilter
