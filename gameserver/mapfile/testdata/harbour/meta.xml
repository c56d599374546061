<meta>
  <info type="map" gamemodes="race" name="Harbour Eight" author="Downlink" />
  <map src="Harbour Eight.map" />
  <settings>
    <setting name="#duration" value="300" />
  </settings>
</meta>
