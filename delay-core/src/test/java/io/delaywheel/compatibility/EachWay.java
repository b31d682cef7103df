package io.delaywheel.compatibility;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A test that takes a {@link SharedWheel}, and runs on each database with each version acting first. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Tag("ci")
@Timeout(120)
@ParameterizedTest(name = "{0}")
@MethodSource("io.delaywheel.compatibility.SharedWheel#eachWay")
@interface EachWay {}
