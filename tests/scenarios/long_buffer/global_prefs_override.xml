<global_preferences>
  <work_buf_min_days>10</work_buf_min_days>
  <work_buf_additional_days>10</work_buf_additional_days>
</global_preferences>
