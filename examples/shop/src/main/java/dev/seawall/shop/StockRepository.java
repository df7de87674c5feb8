import org.springframework.data.repository.CrudRepository;
interface StockRepository extends CrudRepository<Stock, Long> {}
