/** The starter for Spring Boot 4. Its API is that of {@code io.delaywheel.spring}. */
@NullMarked
package io.delaywheel.boot4;

import org.jspecify.annotations.NullMarked;
