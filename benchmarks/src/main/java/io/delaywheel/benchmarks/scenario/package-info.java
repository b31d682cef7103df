/**
 * The scenarios, which run in the driver's JVM beside the consumer.
 *
 * <ul>
 *   <li><b>Warm-up.</b> Before a drain or a scheduling run, every system repeats that same work untimed. It stops when
 *       the compilers of application, broker and consumer together use under 5% of a core, or after 30 s.
 *       {@code compiling_us} is what they still took in the timed run. Live traffic is timed after 90 s of it, and
 *       after 10 s in later turns.
 *   <li><b>Messages.</b> A payload has about 256 bytes. Named messages have random names, a key each, and one of
 *       10,000 tags. One Shared consumer in another JVM counts and acknowledges them. Lateness runs from the due time
 *       to the arrival there.
 *   <li><b>Checks.</b> A lost message fails its scenario, and so does an early one of Delaywheel's. Messages that are
 *       not due yet, or whose topic is dead, are counted in the tables instead.
 *   <li><b>Servers.</b> The database syncs each commit, and has 1 GiB of cache and a larger log; MySQL writes no
 *       binary log. The broker does not sync its journal, for any system. That favours Pulsar's own delay in
 *       {@code schedule}.
 *   <li><b>CPU time.</b> Metrics that end in {@code _cpu_us} give each process's microseconds a message, and
 *       {@code cpu_us} their sum. In a drain they end at the last arrival; {@code until_empty_cpu_us} runs on until
 *       the messages are deleted. Vacuum or purge follows between the runs, untimed. Distrust a run with a high
 *       {@code stolen_percent}, which a virtual machine's host kept from it.
 *   <li><b>Controls.</b> Their metrics start with {@code base_}. A neighbour's work would slow a control that ran
 *       beside it. So the control is a second application, which is timed for 10 s before the neighbour comes and for
 *       10 s after the neighbour's application has ended. The neighbour's side is timed for 20 s in between. Both are
 *       warmed for 30 s, and get 200 named messages a second. Each p99 is over the whole 20 s of one run.
 * </ul>
 *
 * <h2>Systems</h2>
 *
 * <ul>
 *   <li><b>{@code delaywheel}:</b> A Spring Boot application on the starter, with default settings and a pool of 20
 *       connections. Single messages go through {@code @DelayedSend} in a {@code @Transactional} method, bulk through
 *       {@code DelayTemplate.sendAll}.
 *   <li><b>{@code delaywheel-across-keys}:</b> The same with {@code batch-across-keys}.
 *   <li><b>{@code release}:</b> The same application on the jars of the last release.
 *   <li><b>{@code db-scheduler}:</b> 16.7.1 with lock-and-fetch polling every 100 ms, limits of 4 and 20 executions a
 *       thread, rewritten batch inserts, no serialisation, fresh statistics before a burst, and no index but its key
 *       and the one for polling. Each task publishes and waits for the broker, so it gets 300 threads
 *       ({@code -Dbench.jvm=-Dpeer.threads=300}) on 60 connections. A name is the task's id.
 *   <li><b>{@code pulsar-native}, {@code pulsar-native-bucket}:</b> {@code deliverAt}, on a broker with the default
 *       tracker and tick, or with the bucket tracker.
 *   <li><b>{@code pulsar-direct}:</b> No delay, as the limit of this broker and consumer.
 * </ul>
 *
 * <p>The peers' producers have Pulsar's default batching, which mixes keys. They send the same JSON, schema and key,
 * and the tag as a property. Delaywheel adds its id and due time.
 *
 * <h2>Scenarios</h2>
 *
 * <ul>
 *   <li><b>{@code drain}, {@code drain-named}:</b> 200,000 messages, timed from their due time to the last arrival.
 *       Named ones fall due within 200 ms, in another order than they were sent. A system with a database is paused
 *       while it loads; if loading outlasts the due time, the time runs from the release.
 *   <li><b>{@code drain-keyed}, {@code drain-exactly-once}:</b> Bare messages over 10,000 keys, or in exactly-once
 *       mode, by turns with {@code drain}.
 *   <li><b>{@code drain-history}, {@code drain-history-named}:</b> A drain with history on, by turns with an
 *       application that has it off.
 *   <li><b>{@code history-lookup}:</b> 10,000,000 endings with a name each and 20 to a tag. A run is the slowest of
 *       200 random look-ups.
 *   <li><b>{@code drain-metered}, {@code drain-observed}:</b> {@code drain} in an application that is scraped every 10
 *       s, by turns with one that has no actuator.
 *   <li><b>{@code lateness}, {@code lateness-named}:</b> Live traffic: 1,000 calls a second with delays of 1 to 30 s,
 *       which starts with the pending set of a steady state. A run is 10 s. What would fall due after it is brought
 *       forward, and counted but not timed.
 *   <li><b>{@code schedule}, {@code schedule-bulk}:</b> 20,000 calls from 16 threads, one a transaction; or 150,000
 *       messages in calls of 5,000 from 3 threads. They are due in an hour.
 *   <li><b>{@code series-drain}:</b> {@code drain-named} with daily series, whose first occurrences are stored by the
 *       send. db-scheduler's tasks publish and then set their next time. Afterwards the series are set back a day, and
 *       upkeep is timed.
 *   <li><b>{@code series-lateness}:</b> 10,000 series of 10 s, whose occurrences upkeep stores while others leave, by
 *       turns with named live traffic at the same rate.
 *   <li><b>{@code series-scale}:</b> Daily series under {@code -Xmx256m}, none of which fires meanwhile.
 *   <li><b>{@code dead-topics}:</b> The neighbours are in a missing namespace, and have an overdue message each.
 *   <li><b>{@code live-topics}:</b> The neighbours exist on the broker. Each has one message on the finest level, due
 *       in 1 to 2 minutes, and one due within a month. The window starts 2.5 s after they are stored, so it holds any
 *       opening of producers.
 *   <li><b>{@code throttled}:</b> 20,000 messages fall due on a topic that the broker limits to 200 a second. The host
 *       sends 100 a second on the {@code PulsarClient} that it shares with Delaywheel, timed to the broker's answer.
 *   <li><b>{@code large-messages}:</b> One message of 5 MB for each of 120 topics falls due, under
 *       {@code delay.max-in-flight-size=16MB}. The host sends as in {@code throttled}. The client counts its batch
 *       buffers too, and refuses sends above 64 MiB.
 *   <li><b>{@code open-snapshot}:</b> Five bursts of 200,000 and then live traffic, all while a REPEATABLE READ
 *       transaction stays open.
 *   <li><b>{@code fan-out}, {@code distant-database}:</b> A burst over topics that have had messages before, to its
 *       last arrival. The distant database is behind a proxy that adds 10 ms each way.
 *   <li><b>{@code idle-topics}:</b> Each topic had a message, which was cancelled. Pages are PostgreSQL's buffer hits
 *       and reads, or MySQL's {@code Innodb_buffer_pool_read_requests}, in each 100 ms and for each statement. MySQL
 *       counts for the whole server, so it must be otherwise idle.
 *   <li><b>{@code inspect-topics}:</b> Each topic is dead, and has one overdue message and one due within a month.
 *   <li><b>{@code dead-destination}:</b> Live traffic with delays of 1 to 3 s, beside 200,000 overdue messages for a
 *       terminated topic.
 *   <li><b>{@code cascade}:</b> The same traffic while 1,000,000 messages of a paused destination move from minutes to
 *       seconds, after a vacuum and a checkpoint.
 *   <li><b>{@code soak}, {@code soak-history}:</b> One run of 20 minutes of live traffic, and 500 more messages a
 *       second that are cancelled after 5 s. History is kept for a tenth of the run.
 *   <li><b>{@code reload}:</b> 500,000 pending, then a clean restart of the application or an unload of the topic. A
 *       fresh message is timed from when the application is ready, or the topic has stored it.
 *   <li><b>{@code cancel-cleanup}:</b> 1,000,000 messages due in a year are cancelled by id. Rows are counted when
 *       99.9% are gone, or after 2 minutes.
 *   <li><b>{@code idle}, {@code startup}, {@code cancel}, {@code scale}, {@code scale-observed}:</b> The pending
 *       messages are spread over a year, and vacuumed. Start-up runs from launching the JVM with {@code -Xmx256m}.
 *       Heap is what is in use after a full collection. A cancel is by id, with its commit.
 *   <li><b>{@code intake-pending}:</b> A plain producer sends 500,000 messages due in 1 to 24 hours, each followed by
 *       an undelayed one that a Shared consumer acknowledges. Then come 1,000 more pairs with a delay of 6 s. Holes
 *       and the index are read from the broker's statistics. After an unload, a fresh message is timed from when the
 *       topic has stored it.
 *   <li><b>{@code intake}:</b> 200,000 hidden messages wait in one partition. The time runs from intake's first
 *       acknowledgements to its last, and the rows are counted.
 *   <li><b>{@code filter-cost}:</b> Three topics on one broker take turns with undelayed messages: one without the
 *       filter, one with it, and one with intake too. A turn is 40,000 batched or 5,000 unbatched messages, and a run
 *       is the median of 12 rounds in rotating order. Each ratio compares the broker's CPU time within one round, less
 *       that of its compiler threads.
 *   <li><b>{@code compacted}:</b> 1,000,000 values of 100 bytes over 100,000 keys, with default batching, on one
 *       partition. Delaywheel and {@code TableView} take 21 turns.
 *   <li><b>{@code tenants}:</b> Each tenant has a schema on one server and one pool, and 200 named messages a second are
 *       spread over them.
 *   <li><b>{@code database-servers}:</b> 200,000 named messages are stored in bulk, delivered and vacuumed, on servers
 *       behind a router.
 * </ul>
 *
 * <h2>Adding a scenario</h2>
 *
 * <p>Write a method that takes a {@code Bench} in {@code io.delaywheel.benchmarks.scenario}, and list it in
 * {@code Scenario.ALL} and its target in {@code Targets}. {@code Throttled} is a short example. The method runs beside
 * the consumer and calls {@code bench.record} once a run. Work for the application's JVM is a record that implements
 * {@code Job}.
 */
@NullMarked
package io.delaywheel.benchmarks.scenario;

import org.jspecify.annotations.NullMarked;
