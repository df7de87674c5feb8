package dev.seawall.shop;

import org.springframework.data.repository.CrudRepository;

interface StockRepository extends CrudRepository<Stock, Long> {}
