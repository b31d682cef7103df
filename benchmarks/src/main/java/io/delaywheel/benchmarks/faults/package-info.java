/**
 * The fault harness: three applications under a seeded workload and faults, and a checker of the promises.
 *
 * <h2>Workload</h2>
 *
 * <p>The applications run the engine with its default settings and history on, and by default send to two topics of
 * three partitions. Four messages in five have one of 500 keys. Most are due within 5 s, some in bursts at whole
 * seconds, some in the past, some late enough to cascade, and some days ahead until they are moved or cancelled. About
 * one in 14 is cancelled or rescheduled, by id or by name, on any instance, often within milliseconds of its due time.
 * One transaction in 10 rolls back, and one in 20 holds its locks for up to 300 ms.
 *
 * <p>Series with periods of 1 to 3 s and {@code ifMissed = ALL} run on the live topics. Throughout the faults they are
 * sent again, replaced, paused, resumed and cancelled. Each of their times must arrive, in order and under one id, and
 * none that lies after a cancel.
 *
 * <h2>Faults</h2>
 *
 * <p>Faults strike at even intervals of the committed sends, and overlap. At least one application process is always
 * left running, and a server is hit again only when messages have arrived since its last fault.
 *
 * <ul>
 *   <li><b>{@code kill}:</b> An application gets {@code SIGKILL}, and a new one starts within 3 s.
 *   <li><b>{@code freeze}:</b> An application gets {@code SIGSTOP} and later {@code SIGCONT}, mostly 2 to 4 s past its
 *       lease.
 *   <li><b>{@code restart}:</b> An application stops in good order, and a new one starts.
 *   <li><b>{@code database-restart}:</b> The server ends without a checkpoint, and recovers from its log.
 *   <li><b>{@code broker-kill}:</b> The broker, whose journal is synced, gets {@code SIGKILL} and starts again.
 *   <li><b>{@code unload}:</b> A topic is unloaded.
 *   <li><b>{@code cut}:</b> A proxy closes and refuses one application's connections to the database, the broker or
 *       both.
 *   <li><b>{@code stall}:</b> The proxy passes nothing and tells neither side. What was sent arrives afterwards.
 *   <li><b>{@code delay}:</b> The proxy holds traffic back by 10 to 300 ms in each direction.
 * </ul>
 *
 * <p>A link fault lasts up to 3 s, or in one case of four past the lease.
 *
 * <h2>What is checked</h2>
 *
 * <ul>
 *   <li><b>Lost:</b> A committed message that was not cancelled never arrived.
 *   <li><b>Early:</b> Its publish time is before its due time. That is stricter than its arrival.
 *   <li><b>Delivered after {@code CANCELLED}:</b> The cancel was committed, and a copy arrived.
 *   <li><b>Delivered after a rollback:</b> The send was rolled back, and a copy arrived.
 *   <li><b>Refused before due:</b> A cancel or reschedule answered {@code TOO_LATE} or {@code NOT_FOUND} before the
 *       message was due, or while its topic was dead.
 *   <li><b>Held up:</b> Beside dead topics, a live topic's message arrived more than 10 s after both its due time and
 *       the end of step 1 below. Lateness under faults is not judged; the benchmarks measure it without them.
 *   <li><b>Out of order:</b> Two messages of one topic and key first arrived against their due order, though the
 *       earlier was committed before the later could be claimed. Ties count for sends of one instance.
 *   <li><b>Repeated after a later one:</b> The last copies of two such messages arrived against their order, which
 *       leaves an old value on top.
 *   <li><b>Missing from history:</b> A delivery or a committed cancel has no ending. Beside the release, deliveries
 *       count from the time that history claims to be complete.
 *   <li><b>Wrong in history:</b> An ending is doubled, or its fate, due time or broker's id is not what consumers got,
 *       or it hides a repeat.
 *   <li><b>Changed id:</b> A copy's id is not the receipt's.
 *   <li><b>Damaged:</b> Payload, topic, key or due time are not what the calls set.
 *   <li><b>Repeats:</b> A second entry in the topic. Counted by default, and a failure in exactly-once mode. A
 *       broker's redelivery of the same entry is not a repeat.
 * </ul>
 *
 * <p>A transaction whose commit threw, or whose process died, may have gone either way, and the checker allows both. A
 * claim cannot be seen from outside, so the checker takes its earliest possible time: the message's due time, or the
 * start of the call that set it.
 *
 * <p>Nothing can call back a publish that has started. By default, one that is held up while another instance takes
 * over may therefore repeat an old message late. The checker counts such a copy apart in two cases: its instance was
 * frozen past the lease and published it before the freeze or within 1 s of the thaw, or it lay in a stalled link to
 * the broker. It grants this to no other fault, and never in exactly-once mode.
 *
 * <p>{@code CheckerTest} plants a fault of each kind and shows that it is found.
 *
 * <h2>Two versions</h2>
 *
 * <p>With {@code faults.versions=both}, some applications run on the jars of the last release, which
 * {@code .ci/release} builds from the git history. The release starts first and makes the tables, and the checkout
 * migrates them while it runs. After a {@code kill} or a {@code restart}, the new process has the other version, as in
 * a rolling deploy or a rollback, unless that would leave only one version running.
 *
 * <p>The checks are the same. In addition, each process must have loaded its version's jars, and each version must
 * have delivered messages that the other sent. The report, whose name ends in {@code -both.md}, counts for each
 * version its processes, its sends, what it published, and how many of the other's messages it cancelled, moved and
 * published.
 *
 * <h2>Many destinations</h2>
 *
 * <p>The first two topics take half of the messages. The others share the rest, and have 8 keys each and no
 * partitions. Dead topics are in a namespace that does not exist. Once the faults are healed, the run goes on in four
 * steps:
 *
 * <ol>
 *   <li>The live topics' messages must all leave the tables, while those of the dead ones wait.
 *   <li>Each live topic gets one more message, which must not be held up.
 *   <li>A quarter of the dead topics' messages are cancelled. Each that was pending must answer {@code CANCELLED}.
 *   <li>The namespace is created. The rest must arrive, under the same checks as any other message.
 * </ol>
 *
 * <h2>Takeover times</h2>
 *
 * <p>A takeover is timed from the signal, or the request to stop, until every shard of that instance has another owner
 * in the lease table, which is read every 50 ms. Cases that overlap a database fault or another kill or freeze are
 * listed apart.
 */
@NullMarked
package io.delaywheel.benchmarks.faults;

import org.jspecify.annotations.NullMarked;
