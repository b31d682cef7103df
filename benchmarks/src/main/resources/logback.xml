<configuration>
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{24} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.delaywheel" level="INFO"/>
  <logger name="org.apache.pulsar" level="${pulsar.client.log:-ERROR}"/>
  <root level="WARN">
    <appender-ref ref="errors"/>
  </root>
</configuration>
