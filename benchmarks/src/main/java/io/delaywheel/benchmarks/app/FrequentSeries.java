package io.delaywheel.benchmarks.app;

import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import java.util.stream.IntStream;

/** Sends named series whose first times lie evenly over one period, and answers with their number. */
public record FrequentSeries(String topic, int count, long firstMillis, long periodMillis, int times)
        implements Job<Subject, Integer> {

    @Override
    public Integer run(Subject subject) {
        DelayTemplate template = ((DelaywheelSubject) subject).template();
        return template.sendAll(IntStream.range(0, count)
                        .mapToObj(number ->
                                new Probe(topic, number, firstMillis + number * periodMillis / count, Shape.SERIES))
                        .map(probe -> template.message(probe.order())
                                .to(topic)
                                .name(probe.name())
                                .key(probe.key())
                                .tag(probe.tag())
                                .repeat(Repeat.every(
                                                Duration.ofMillis(periodMillis),
                                                probe.first().toInstant())
                                        .times(times)
                                        .ifMissed(IfMissed.ALL))
                                .build())
                        .toList())
                .size();
    }
}
