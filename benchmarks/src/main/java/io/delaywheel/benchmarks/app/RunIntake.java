package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.pulsar.intake.Intake;

/** Starts or stops the application's intake, and answers whether it runs. */
public record RunIntake(boolean on) implements Job<Subject, Boolean> {

    @Override
    public Boolean run(Subject subject) {
        Intake intake = ((DelaywheelSubject) subject).bean(Intake.class);
        if (on) {
            intake.start();
        } else {
            intake.stop();
        }
        return intake.isRunning();
    }
}
