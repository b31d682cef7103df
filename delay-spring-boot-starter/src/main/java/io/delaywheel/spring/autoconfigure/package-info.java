/** Spring Boot's auto-configuration of the wheel. Each bean gives way to the application's own of the same type. */
@NullMarked
package io.delaywheel.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
