<global_preferences>
  <max_ncpus_pct>50</max_ncpus_pct>
</global_preferences>
