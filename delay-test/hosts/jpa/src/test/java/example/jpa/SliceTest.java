package example.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;

@DataJpaTest
class SliceTest {

    @Test
    void hibernateStillCreatesTheTables(@Autowired EntityManager entities) {
        entities.persist(new Purchase("sliced"));
        entities.flush();
        entities.clear();

        assertThat(entities.find(Purchase.class, "sliced")).isNotNull();
    }
}
